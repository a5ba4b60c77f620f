//! The machine code of one kernel for one set of facts.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use ferrocl_abi::facts::{Bias, Facts};
use smallvec::SmallVec;

use super::policy::{
    self, Advice, Autotuner, MAX_CANDIDATES, PHASE_LAUNCHES, Priority, Sample, TuningResults,
};
use super::{Candidate, KernelCode, scheduler};
use crate::lock::{Mutex, rank};

pub struct Variant {
    pub facts: Facts,
    owner: Weak<KernelCode>,
    /// Candidates are only ever added, because some thread may still be inside a loser.
    candidates: [OnceLock<Candidate>; MAX_CANDIDATES],
    autotuner: Mutex<rank::Autotuner, Autotuner>,
    /// What the autotuner says, for threads that take no lock.
    best: AtomicUsize,
    is_settled: AtomicBool,
    /// Launches served, counted up to [`PHASE_LAUNCHES`].
    uses: AtomicU32,
    /// For code of an earlier run, the nanoseconds for which it still counts as the best.
    lease: Option<AtomicU64>,
}

impl Variant {
    /// One that has no challengers.
    pub(super) fn untuned(facts: Facts, code: Candidate) -> Arc<Self> {
        Self::new(Weak::new(), facts, code, Autotuner::new(TuningResults::default(), &[], false)).into()
    }

    /// `code` is the best so far.
    pub(super) fn tuned(
        owner: &Arc<KernelCode>,
        facts: Facts,
        code: Candidate,
        results: TuningResults,
    ) -> Arc<Self> {
        let autotuner = Autotuner::new(results, &code.challengers, false);
        Self::new(Arc::downgrade(owner), facts, code, autotuner).into()
    }

    pub(super) fn inherited(
        owner: &Arc<KernelCode>,
        facts: Facts,
        code: Candidate,
        results: TuningResults,
    ) -> Arc<Self> {
        let autotuner = Autotuner::new(results, &code.challengers, true);
        let lease = Some((policy::lease(code.compile_time).as_nanos() as u64).into());
        Self { lease, ..Self::new(Arc::downgrade(owner), facts, code, autotuner) }.into()
    }

    fn new(owner: Weak<KernelCode>, facts: Facts, first: Candidate, autotuner: Autotuner) -> Self {
        let mut first = Some(first);
        Self {
            facts,
            owner,
            candidates: std::array::from_fn(|_| first.take().map_or_else(OnceLock::new, OnceLock::from)),
            is_settled: autotuner.is_over().into(),
            autotuner: autotuner.into(),
            best: AtomicUsize::new(0),
            uses: AtomicU32::new(0),
            lease: None,
        }
    }

    /// The code that it began with. All its candidates do the same work, and differ only in their gangs.
    pub fn initial(&self) -> &Candidate {
        self.candidate(0)
    }

    pub(super) fn best(&self) -> usize {
        self.best.load(Ordering::Acquire)
    }

    pub(super) fn candidate(&self, number: usize) -> &Candidate {
        self.candidates[number].get().expect("only candidates that have code are named")
    }

    /// Whether it is from an earlier run, and this one is long enough to look for facts of its own.
    pub fn has_expired(&self) -> bool {
        self.lease.as_ref().is_some_and(|left| left.load(Ordering::Relaxed) == 0)
    }

    pub(super) fn has_had_a_phase(&self) -> bool {
        self.uses.load(Ordering::Relaxed) >= PHASE_LAUNCHES || self.has_expired()
    }

    /// The candidate that runs all of this launch, if the autotuner wants it timed.
    pub(super) fn start_launch(&self) -> Option<usize> {
        if self.uses.load(Ordering::Relaxed) < PHASE_LAUNCHES {
            self.uses.fetch_add(1, Ordering::Relaxed);
        }
        self.with_autotuner(|autotuner| {
            self.ready_challenger(autotuner).and_then(|_| autotuner.start_launch())
        })?
    }

    /// `busy` is the time of all threads together, and `timed` the launch if it had one candidate.
    pub(super) fn end_launch(&self, busy: Duration, timed: Option<Sample>) {
        if let Some(left) = &self.lease {
            left.store(
                left.load(Ordering::Relaxed).saturating_sub(busy.as_nanos() as u64),
                Ordering::Relaxed,
            );
        }
        let Some(sample) = timed else { return };
        self.with_autotuner(|autotuner| {
            self.ready_challenger(autotuner)
                .map(|challenger| autotuner.end_launch(sample, &self.candidate(challenger).challengers))
        });
    }

    /// The candidates for a thread's next chunks: the best, and during a race its challenger too.
    pub(super) fn next_round(&self) -> SmallVec<[usize; 2]> {
        let challenger = self.with_autotuner(|autotuner| self.ready_challenger(autotuner)).flatten();
        let mut candidates: SmallVec<_> = challenger.into_iter().chain([self.best()]).collect();
        fastrand::shuffle(&mut candidates);
        candidates
    }

    /// Notes the samples of one round.
    pub(super) fn note(self: &Arc<Self>, samples: &[Sample]) {
        self.with_autotuner(|autotuner| {
            let compile_time = self.candidate(autotuner.best()).compile_time;
            if let (&[first, second], Some(challenger)) = (samples, self.ready_challenger(autotuner)) {
                autotuner.judge([first, second], &self.candidate(challenger).challengers);
            } else if let Some(advice) = autotuner.warm(samples[0].time, compile_time)
                && let Some(owner) = self.owner.upgrade()
            {
                self.add_challenger(&owner, autotuner, advice);
            }
        });
    }

    /// No thread waits for the autotuner, which can do without some samples.
    fn with_autotuner<T>(&self, act: impl FnOnce(&mut Autotuner) -> T) -> Option<T> {
        let mut autotuner =
            (!self.is_settled.load(Ordering::Relaxed)).then(|| self.autotuner.try_lock())??;
        let result = act(&mut autotuner);
        self.best.store(autotuner.best(), Ordering::Release);
        self.is_settled.store(autotuner.is_over(), Ordering::Relaxed);
        if let Some(results) = autotuner.take_changes()
            && let Some(owner) = self.owner.upgrade()
        {
            owner.amend(|history| history.note_results(&self.facts, results));
        }
        Some(result)
    }

    fn ready_challenger(&self, autotuner: &Autotuner) -> Option<usize> {
        autotuner.challenger().filter(|&challenger| self.candidates[challenger].get().is_some())
    }

    fn add_challenger(
        self: &Arc<Self>,
        owner: &Arc<KernelCode>,
        autotuner: &mut Autotuner,
        advice: Advice<Bias>,
    ) {
        let (Advice::Look(bias) | Advice::Compile(bias)) = advice;
        let facts = Facts { bias, ..self.facts.clone() };
        if let Some(candidate) = owner.loader.load(&facts) {
            return drop(self.candidates[autotuner.enter()].set(candidate));
        }
        owner.amend(|history| history.defer_challengers(&self.facts));
        if let Advice::Compile(_) = advice {
            let (this, number) = (Arc::clone(self), autotuner.enter());
            scheduler::submit(Priority::Tuning, owner, move |owner| match owner.loader.try_to_get(&facts) {
                Some(candidate) => _ = this.candidates[number].set(candidate),
                None => this.autotuner.lock().cancel_race(),
            });
        }
    }
}
