//! All the machine code of one kernel, and what is known of its launches in this run and earlier ones.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ferrocl_abi::facts::Facts;
use ferrocl_abi::signature::Signature;
use ferrocl_protocol::cache::DeferredCompile;

use super::policy::{self, Advice, History, MAX_VARIANTS, Priority, TuningResults};
use super::quick::{QuickVariants, general_facts};
use super::{Candidate, CodeError, CodeLoader, Variant, scheduler};
use crate::lock::{Mutex, MutexGuard, rank};
use crate::os::PerProcess;
use crate::settings::{self, Variants};

/// Variants are only ever added, so a launch finds one without a lock.
pub struct KernelCode {
    pub(super) loader: CodeLoader,
    quick: QuickVariants,
    /// Filled from the start: with those of earlier runs, and then with this run's.
    thorough: [OnceLock<Arc<Variant>>; 2 * MAX_VARIANTS],
    history: PerProcess<OnceLock<Mutex<rank::History, History>>>,
    is_named: Latch,
    has_argument: Latch,
    is_enqueued: Latch,
    is_launched: Latch,
    is_handed_over: Latch,
    is_to_be_saved: PerProcess<AtomicBool>,
}

#[derive(Default)]
struct Latch(AtomicBool);

impl Latch {
    fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// True for the first caller.
    fn set(&self) -> bool {
        !self.is_set() && !self.0.swap(true, Ordering::Relaxed)
    }
}

fn adapts() -> bool {
    settings::get().variants == Variants::Adaptive
}

/// What the application does with a kernel before it runs.
impl KernelCode {
    pub fn new(loader: CodeLoader) -> Arc<Self> {
        Arc::new(Self {
            loader,
            quick: QuickVariants::default(),
            thorough: Default::default(),
            history: PerProcess::new(),
            is_named: Latch::default(),
            has_argument: Latch::default(),
            is_enqueued: Latch::default(),
            is_launched: Latch::default(),
            is_handed_over: Latch::default(),
            is_to_be_saved: PerProcess::new(),
        })
    }

    pub fn signature(&self) -> &Signature {
        self.loader.kernel.signature()
    }

    /// The application has asked for this kernel by its name.
    pub fn note_name(self: &Arc<Self>) {
        if adapts() && self.is_named.set() {
            scheduler::submit(Priority::Guess, self, Self::guess);
        }
    }

    /// Many applications set all their kernels up at the start, and then have other things to do.
    pub fn note_argument(self: &Arc<Self>) {
        if adapts() && self.has_argument.set() && self.history().is_first_run() {
            scheduler::submit(Priority::Idle, self, Self::guess);
        }
    }

    /// A launch that has no code is waiting for other commands.
    pub fn note_enqueue(self: &Arc<Self>, shape: impl FnOnce() -> Facts, with_guess: bool) {
        if settings::get().variants != Variants::Thorough && self.is_enqueued.set() {
            let shape = shape();
            scheduler::submit(Priority::Awaited, self, move |this| {
                // The launch tries again, and reports the failure.
                let _ = this.quick.get(&this.loader, shape, with_guess, |facts| this.loader.compile(facts));
            });
        }
    }

    /// To be called before a launch looks for its code.
    pub fn note_launch(self: &Arc<Self>) {
        if !self.is_launched.set() || !adapts() {
            return;
        }
        // A run may end so soon after its last launch that no compiler hears of it, so the next asks before its first.
        let history = self.history();
        let is_to_be_saved = history.counts_runs() || history.has_undone_compile();
        drop(history);
        if is_to_be_saved {
            self.save();
        }
        if self.is_named.is_set() {
            scheduler::reward_guess();
        }
    }

    fn guess(self: &Arc<Self>) {
        if self.history().is_first_run() {
            self.quick.make_guess(&self.loader);
        }
    }
}

/// The code.
impl KernelCode {
    pub fn thorough_variants(&self) -> impl Iterator<Item = &Arc<Variant>> {
        self.thorough.iter().map_while(OnceLock::get)
    }

    /// The *guess* is code that was made before any launch, and so suits only wide groups.
    pub fn quick_variants(&self, with_guess: bool) -> impl Iterator<Item = &Arc<Variant>> {
        self.quick.all(with_guess)
    }

    pub fn wait_for_quick(
        self: &Arc<Self>,
        shape: Facts,
        with_guess: bool,
    ) -> Result<&Arc<Variant>, CodeError> {
        // Not knowing its local size can slow a kernel by half.
        let with_guess =
            with_guess && adapts() && !(shape.local_size.is_some() && self.history().has_been_hot());
        scheduler::note_stall();
        self.quick.get(&self.loader, shape, with_guess, |facts| self.compile_now(facts))
    }

    /// The code that serves any usual launch.
    pub fn wait_for_general(self: &Arc<Self>) -> Result<&Arc<Variant>, CodeError> {
        self.wait_for_quick(general_facts(self.signature(), true), false)
    }

    /// Keeps the variant if a slot is free.
    pub fn wait_for_thorough(self: &Arc<Self>, facts: Facts) -> Result<Arc<Variant>, CodeError> {
        let code = self.loader.load(&facts).map_or_else(|| self.compile_now(&facts), Ok)?;
        Ok(self.install(Variant::tuned(self, facts, code, TuningResults::default())))
    }

    fn compile_now(&self, facts: &Facts) -> Result<Candidate, CodeError> {
        let _core = scheduler::reserve_core();
        self.loader.compile(facts)
    }

    fn install(&self, variant: Arc<Variant>) -> Arc<Variant> {
        self.thorough.iter().any(|slot| slot.set(Arc::clone(&variant)).is_ok());
        variant
    }

    /// Notes that a launch with the facts `seen` spends `time` in a variant that is not the best for it. If that
    /// starts a compile, its end disconnects the receiver.
    pub fn warm(self: &Arc<Self>, used: &Variant, seen: Facts, time: Duration) -> Option<Receiver<()>> {
        let ((facts, results), (is_running, end)) = (self.observe(used, seen, time)?, mpsc::channel());
        scheduler::submit(Priority::Tuning, self, move |this| {
            this.tune(facts, results);
            drop(is_running);
        });
        Some(end)
    }

    /// Waits for better code if a launch's first chunk, in which a thread cannot switch, would take longer.
    pub fn tune_ahead(
        self: &Arc<Self>,
        quick: &Variant,
        seen: impl FnOnce() -> Facts,
        chunk: Duration,
        chunks: u32,
    ) {
        if adapts()
            && policy::outlasts_tuning(chunk, quick.initial().compile_time)
            && let Some((facts, results)) = self.observe(quick, seen(), chunk.saturating_mul(chunks))
        {
            let _core = scheduler::reserve_core();
            self.tune(facts, results);
        }
    }

    /// Gives what is to be compiled.
    fn observe(
        self: &Arc<Self>,
        used: &Variant,
        seen: Facts,
        time: Duration,
    ) -> Option<(Facts, TuningResults)> {
        let had_its_phase =
            |facts: &Facts| self.thorough_variants().any(|it| it.facts == *facts && it.has_had_a_phase());
        let mut history = self.history();
        let advice = history.observe(seen, time, used.initial().compile_time, had_its_phase)?;
        let pays_now = matches!(advice, Advice::Compile(_));
        let (Advice::Look(facts) | Advice::Compile(facts)) = advice;
        let results = history.results(&facts);
        let best = results.best_of(&facts);
        let loaded = self.loader.load(&best);
        let is_due = pays_now || (history.is_overdue(&facts) && !self.loader.kernel.is_claimed(&best));
        if is_due || loaded.is_some() {
            history.order(&facts, loaded.is_none());
        }
        drop(history);
        self.save();
        let Some(code) = loaded else { return is_due.then_some((facts, results)) };
        self.install(Variant::tuned(self, facts, code, results));
        None
    }

    fn tune(self: &Arc<Self>, facts: Facts, results: TuningResults) {
        if let Some(code) = self.loader.try_to_get(&results.best_of(&facts)) {
            self.install(Variant::tuned(self, facts, code, results));
        }
    }
}

/// The record in the disk cache.
impl KernelCode {
    /// The first call reads the record, and maps the code that it names.
    fn history(self: &Arc<Self>) -> MutexGuard<'_, rank::History, History> {
        let history = self.history.get().get_or_init(|| {
            let inherit = |facts: &Facts, results: &TuningResults| {
                let code = self.loader.load(&results.best_of(facts));
                code.map(|code| self.install(Variant::inherited(self, facts.clone(), code, results.clone())))
                    .is_some()
            };
            let mut history: History = self.loader.kernel.history().unwrap_or_default();
            history.start_run(inherit);
            history.into()
        });
        history.lock()
    }

    /// Changes what is recorded, unless nothing is under the present settings.
    pub(super) fn amend(self: &Arc<Self>, change: impl FnOnce(&mut History) -> bool) {
        if adapts() && change(&mut self.history()) {
            self.save();
        }
    }

    fn save(self: &Arc<Self>) {
        if self.is_to_be_saved.get().swap(true, Ordering::Relaxed) {
            return;
        }
        // The application may release the kernel meanwhile.
        let this = Arc::clone(self);
        scheduler::submit(Priority::Record, self, move |_| {
            this.is_to_be_saved.get().store(false, Ordering::Relaxed);
            let record = this.history().record();
            this.loader.kernel.store(&record);
            // If each run of a busy script started a compiler, the one that is at work would never get a core.
            let is_open = |compile: &DeferredCompile| !this.loader.kernel.is_claimed(&compile.facts);
            if record.deferred.iter().any(is_open) && this.is_handed_over.set() {
                // The next run defers them again.
                let _ = this.loader.kernel.hand_over_deferred();
            }
        });
    }
}
