//! The threads that run a launch's groups.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use ferrocl_abi::code::Runtime;

use super::chunks::{self, Chunks};
use super::ledger::Ledger;
use super::variant::BRIEF;
use super::{Launch, NdRange};
use crate::cpu::memory::Arena;
use crate::cpu::{LaunchError, Workers, printf};
use crate::os::arch;
use crate::service::{self, Selection, Selector, Timing, Variant, WARM};
use crate::settings::{self, Variants};

/// A launch that should be brief runs in so many pieces on one thread, until it proves to be long.
const TRIAL_SHARES: u64 = 4;

/// A report would add a good part to a launch that is this short, so only some are reported, at random.
const TINY: Duration = Duration::from_micros(2);
const TINY_LAUNCHES_PER_REPORT: u32 = 16;

const NAP: Duration = Duration::from_millis(1);
/// After these, the other threads may be busy elsewhere, or waiting for a group that nobody has started.
const MOST_NAPS_IN_VAIN: u32 = 50;

/// A launch that has its machine code.
pub struct ReadyLaunch<'a> {
    launch: &'a Launch,
    variant: Arc<Variant>,
}

impl Launch {
    /// Constructs the program's objects and finds the machine code, which may mean waiting for the compiler.
    pub fn prepare(&self, workers: &Workers) -> Result<ReadyLaunch<'_>, LaunchError> {
        if let Some(variables) = &self.variables {
            variables.construct(|constructor| {
                let launch = Self::new(constructor, Some(variables.clone()), workers, NdRange::ONE, []);
                // SAFETY: the kernel has no arguments.
                unsafe { launch.with_code()?.run(workers) }
            })?;
        }
        self.with_code()
    }

    fn with_code(&self) -> Result<ReadyLaunch<'_>, LaunchError> {
        Ok(ReadyLaunch { launch: self, variant: self.choose_variant()? })
    }
}

impl ReadyLaunch<'_> {
    /// Returns when every work-group has run.
    ///
    /// # Safety
    /// The memory of the arguments must still be there. The kernel itself runs unchecked.
    pub unsafe fn run(self, workers: &Workers) -> Result<(), LaunchError> {
        let Self { launch, variant } = &self;
        let NdRange { work_dim, offset, global_size, .. } = launch.range;
        let (local_size, least_chunk) = launch.cut_for(variant.initial().runtime, workers);
        let group_count = [0, 1, 2].map(|dim| global_size[dim].div_ceil(local_size[dim]));
        let groups = group_count.into_iter().fold(1, u64::saturating_mul);
        if groups == 0 {
            return Ok(());
        }
        let output = printf::Output::default();
        let mut ledger = variant.initial().checks.as_ref().map(|checks| Ledger::new(launch, checks));
        let local_bytes = ledger.as_ref().map_or(launch.arguments.local_bytes, Ledger::local_bytes);
        let context = ferrocl_abi::Launch {
            work_dim: work_dim.into(),
            global_offset: offset,
            global_size,
            local_size,
            group_count,
            arguments: ledger.as_mut().map_or(launch.arguments.bytes().as_ptr(), Ledger::block),
            segment: launch.variables.as_ref().map_or(ptr::null_mut(), |variables| variables.start()),
            printf_sink: ptr::from_ref(&output).cast(),
        };
        let run = Run {
            launch,
            variant,
            selector: Selector::start(variant),
            context,
            groups,
            least_chunk,
            local_bytes,
            busy_nanos: AtomicU64::new(0),
        };
        let busy = run.lead(workers)?;
        if let Some((ledger, path)) = ledger.zip(settings::get().check.as_ref()) {
            ledger.report(path);
        }
        run.selector.finish(groups, busy);
        Ok(())
    }
}

/// What the threads of a running launch share.
struct Run<'a> {
    launch: &'a Launch,
    variant: &'a Arc<Variant>,
    selector: Selector<'a>,
    context: ferrocl_abi::Launch,
    groups: u64,
    least_chunk: u64,
    local_bytes: u64,
    /// The time that all threads together have spent in the kernel.
    busy_nanos: AtomicU64,
}

// SAFETY: only kernels follow the context's pointers: to the argument block, which only checks write, atomically; to
// the program's variables, whose races are the kernel's own; and to the output, which locks.
unsafe impl Sync for Run<'_> {}

/// One thread's part in a launch.
struct Runner<'a> {
    run: &'a Run<'a>,
    /// The arena suits it.
    selection: Selection<'a>,
    arena: Arena,
    groups_done: u64,
    busy: Duration,
    /// This thread has yet to tell the kernel how hot the launch is, which stands for so many.
    owes_report: Option<u32>,
}

impl Run<'_> {
    /// Gives the time that all threads together have spent in the kernel.
    fn lead(&self, workers: &Workers) -> Result<Duration, LaunchError> {
        let mut runner = self.runner()?;
        let (estimate, may_wait) =
            (self.launch.estimate(), self.variant.initial().runtime == Runtime::MayWait);
        if !self.launch.is_best(self.variant) && settings::get().variants == Variants::Adaptive {
            let weight = if estimate.is_some_and(|time| time < TINY) { TINY_LAUNCHES_PER_REPORT } else { 1 };
            runner.owes_report = (fastrand::u32(..weight) == 0).then_some(weight);
        }

        if estimate.is_some_and(|time| time < BRIEF) && !may_wait {
            // Reading the clock for each piece would add a third to a tiny launch.
            let is_safe = estimate < Some(TINY) && self.launch.ends_soon(self.selector.first().variant);
            let share = self
                .groups
                .div_ceil(if is_safe { 1 } else { TRIAL_SHARES })
                .next_multiple_of(self.least_chunk);
            while runner.groups_done < self.groups && runner.busy < 2 * BRIEF {
                runner.run_groups(runner.groups_done..(runner.groups_done + share).min(self.groups));
            }
        }
        if runner.groups_done < self.groups {
            let chunks =
                Chunks::new(runner.groups_done..self.groups, self.least_chunk, workers.count(), may_wait);
            let first_size =
                estimate.filter(|&time| time >= BRIEF).map_or(1, |time| chunks::size_for(self.groups, time));
            let help = || {
                // A helper that gets no memory leaves its share to the others.
                if let Ok(mut helper) = self.runner() {
                    helper.drain(&chunks, workers.current_unit(), first_size);
                    self.busy_nanos.fetch_add(helper.busy.as_nanos() as u64, Ordering::Relaxed);
                }
            };
            let threads = (self.groups - runner.groups_done) as usize;
            workers.share(threads, &help, || runner.drain(&chunks, workers.current_unit(), first_size));
        }

        let busy = runner.busy + Duration::from_nanos(self.busy_nanos.load(Ordering::Relaxed));
        self.launch.kernel.record(self.launch.range.items(), busy);
        runner.report(busy);
        Ok(busy)
    }

    fn runner(&self) -> Result<Runner<'_>, LaunchError> {
        let selection = self.selector.first();
        let mut runner = Runner {
            run: self,
            selection,
            arena: Arena::new(),
            groups_done: 0,
            busy: Duration::ZERO,
            owes_report: None,
        };
        runner.switch(selection)?;
        if selection.code().checks.is_some() {
            // SAFETY: the arena has just been fitted to this size.
            unsafe { runner.arena.memory.local_arguments.write_bytes(0, self.local_bytes as usize) };
        }
        Ok(runner)
    }
}

impl<'a> Runner<'a> {
    fn drain(&mut self, chunks: &Chunks, mut home: usize, mut size: u64) {
        let Run { launch, selector, .. } = self.run;
        while let Some((groups, time)) = selector
            .step(self.selection.variant, |next| Some(self.run_chunk(next, chunks.claim(&mut home, size)?)))
        {
            size = chunks::size_after(groups, time);
            if self.owes_report.is_some() && self.busy >= WARM {
                // Reporting the expected time now lets a long launch gain from its own variant.
                let expected = self.busy.mul_f64((self.run.groups as f64 / self.groups_done as f64).min(1e6));
                if let Some(compile) = self.report(expected) {
                    yield_to_compile(&compile, chunks);
                }
            }
            if !launch.is_best(self.selection.variant)
                && let Some(arrived) = launch.best_variant()
            {
                _ = self.switch(Selection::best_of(arrived));
            }
        }
    }

    fn run_chunk(&mut self, wanted: Selection<'a>, groups: Range<u64>) -> Timing {
        // Without memory for other code, the thread goes on with what it has.
        _ = self.switch(wanted);
        self.selection.timing(groups.end - groups.start, self.run_groups(groups))
    }

    fn run_groups(&mut self, groups: Range<u64>) -> Duration {
        self.groups_done += groups.end - groups.start;
        service::note_running_kernel();
        let (entry, start) = (self.selection.code().mapping.entry(), Instant::now());
        // SAFETY: the launch satisfies the variant's facts, the arena was made for both, and the caller of
        // `ReadyLaunch::run` keeps the arguments alive.
        unsafe { arch::run_groups(entry, &self.run.context, self.arena.memory, groups) };
        let time = start.elapsed();
        self.busy += time;
        time
    }

    fn switch(&mut self, selection: Selection<'a>) -> Result<(), LaunchError> {
        self.arena.fit(selection.code(), self.run.context.local_size, self.run.local_bytes)?;
        self.selection = selection;
        Ok(())
    }

    fn report(&mut self, launch_time: Duration) -> Option<Receiver<()>> {
        let (launch, weight) = (self.run.launch, self.owes_report.take()?);
        launch.kernel.code.warm(self.run.variant, launch.facts(), launch_time.saturating_mul(weight))
    }
}

/// Leaves this thread's core to a compile, for as long as the other threads get on with the launch.
fn yield_to_compile(compile: &Receiver<()>, chunks: &Chunks) {
    let (mut left, mut naps_in_vain) = (chunks.left(), 0);
    while left > 0
        && naps_in_vain < MOST_NAPS_IN_VAIN
        && compile.recv_timeout(NAP) == Err(RecvTimeoutError::Timeout)
    {
        let before = std::mem::replace(&mut left, chunks.left());
        naps_in_vain = if left == before { naps_in_vain + 1 } else { 0 };
    }
}
