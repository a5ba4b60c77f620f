//! One launch of a kernel: its facts, its choice of variant, and the threads that run its groups.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use ferrocl_protocol::abi;
use ferrocl_protocol::facts::{COMPACT_LIMIT, Effort, Facts};

use super::arena::Arena;
use super::arguments::Arguments;
use super::chunks::{self, Chunks};
use super::history::WARM;
use super::kernel::Variant;
use super::range::LANES;
use super::{Kernel, LaunchError, NdRange, Value, Workers, call, printf};
use crate::settings::{self, Variants};

/// Work that takes less than this is done before another thread could be of use.
const BRIEF: Duration = Duration::from_micros(20);
/// A launch that should be brief first runs one in this many of its groups, to see whether it is.
const TRIAL_SHARE: u64 = 4;

/// A kernel with its range and a copy of its arguments.
pub struct Launch {
    kernel: Arc<Kernel>,
    range: NdRange,
    local_size: [u64; 3],
    /// The groups that a thread takes at once, at the least.
    run: u64,
    arguments: Arguments,
    compact: bool,
}

/// A launch that has its machine code.
pub struct Prepared<'a> {
    launch: &'a Launch,
    variant: Arc<Variant>,
}

impl Launch {
    /// `values` are all of the kernel's arguments, in order.
    pub fn new<'a>(
        kernel: &Arc<Kernel>,
        workers: &Workers,
        range: NdRange,
        values: impl IntoIterator<Item = Value<'a>>,
    ) -> Self {
        let arguments = Arguments::new(kernel.signature(), values);
        let ids_fit =
            (0..3).all(|dim| range.offset[dim].saturating_add(range.global_size[dim]) <= COMPACT_LIMIT);
        let local_size = range.cut(kernel.signature(), workers.count());
        Self {
            kernel: Arc::clone(kernel),
            range,
            local_size,
            run: range.run_of_groups(local_size, workers.count()),
            compact: ids_fit && arguments.compact,
            arguments,
        }
    }

    /// Whether the code is ready, and running it will probably take less time than waking a worker.
    pub fn is_brief(&self) -> bool {
        self.estimate().is_some_and(|time| time < BRIEF) && self.ready_variant().is_some()
    }

    /// Finds the machine code, which may mean waiting for the compiler.
    pub fn prepare(&self) -> Result<Prepared<'_>, LaunchError> {
        let variant = match self.ready_variant() {
            Some(variant) => Arc::clone(variant),
            None if settings::get().variants == Variants::Thorough => {
                self.kernel.force_variant(self.facts())?
            }
            None => Arc::clone(self.kernel.quick_variant(self.shape())?),
        };
        Ok(Prepared { launch: self, variant })
    }

    fn estimate(&self) -> Option<Duration> {
        self.kernel.estimate(self.range.items())
    }

    fn ready_variant(&self) -> Option<&Arc<Variant>> {
        self.thorough_variant()
            .or_else(|| self.kernel.quick_variants().find(|variant| self.satisfies(&variant.facts)))
    }

    fn thorough_variant(&self) -> Option<&Arc<Variant>> {
        self.kernel.thorough_variants().find(|variant| self.satisfies(&variant.facts))
    }

    /// The facts that seldom change from launch to launch.
    fn shape(&self) -> Facts {
        Facts {
            compact: self.compact,
            zero_offset: self.range.offset == [0; 3],
            work_dim: Some(self.range.work_dim as u8),
            local_size: self
                .kernel
                .signature()
                .observes_groups
                .then(|| self.local_size.map(|size| size as u32)),
            // Only a tile too narrow to fill a register changes quick code.
            tile: (self.local_size[0] < LANES).then(|| self.tile().map(|size| size.min(LANES as u32))),
            ..Facts::default()
        }
    }

    fn tile(&self) -> [u32; 3] {
        let [width, height, depth] = self.local_size;
        [width * self.run, height, depth].map(|size| size as u32)
    }

    /// Everything that a variant could assume of this launch.
    fn facts(&self) -> Facts {
        let signature = self.kernel.signature();
        let arguments = (0..).zip(&signature.arguments);
        Facts {
            effort: Effort::Thorough,
            tile: Some(self.tile()),
            global_size: Some(self.range.global_size),
            arguments: arguments
                .filter(|(_, argument)| argument.kind.can_be_fact())
                .map(|(position, argument)| (position, self.arguments.bits(argument)))
                .collect(),
            disjoint: self.arguments.disjoint,
            ..self.shape()
        }
    }

    fn satisfies(&self, facts: &Facts) -> bool {
        let Facts {
            effort: _,
            tile,
            compact,
            zero_offset,
            work_dim,
            local_size,
            global_size,
            arguments,
            disjoint,
        } = facts;
        let declared = &self.kernel.signature().arguments;
        (!compact || self.compact)
            && (!zero_offset || self.range.offset == [0; 3])
            && work_dim.is_none_or(|used| u32::from(used) == self.range.work_dim)
            // Any tile would give the right result, but code for a tiny one has too few lanes.
            && tile.is_none_or(|tile| lanes_in(tile) >= lanes_in(self.tile()))
            && (!disjoint || self.arguments.disjoint)
            && local_size.is_none_or(|size| size.map(u64::from) == self.local_size)
            && global_size.is_none_or(|size| size == self.range.global_size)
            && arguments
                .iter()
                .all(|&(position, bits)| self.arguments.bits(&declared[position as usize]) == bits)
    }
}

fn lanes_in(tile: [u32; 3]) -> u64 {
    tile.into_iter().map(u64::from).product::<u64>().min(LANES)
}

impl Prepared<'_> {
    /// Returns when every work-group has run.
    ///
    /// # Safety
    /// The memory of the arguments must still be there. The kernel itself runs unchecked.
    pub unsafe fn run(self, workers: &Workers) -> Result<(), LaunchError> {
        let Self { launch, variant } = &self;
        let NdRange { work_dim, offset, global_size, .. } = launch.range;
        let group_count = [0, 1, 2].map(|dim| global_size[dim].div_ceil(launch.local_size[dim]));
        let groups = group_count.into_iter().fold(1, u64::saturating_mul);
        if groups == 0 {
            return Ok(());
        }
        let output = printf::Output::default();
        let context = abi::Launch {
            work_dim: work_dim.into(),
            global_offset: offset,
            global_size,
            local_size: launch.local_size,
            group_count,
            arguments: launch.arguments.bytes().as_ptr(),
            printf_sink: ptr::from_ref(&output).cast(),
        };
        variant.count_use();
        Run { launch, variant, context, groups, busy_nanos: AtomicU64::new(0) }.lead(workers)
    }
}

/// What the threads of a running launch share.
struct Run<'a> {
    launch: &'a Launch,
    variant: &'a Variant,
    context: abi::Launch,
    groups: u64,
    /// The time that all threads together have spent in the kernel.
    busy_nanos: AtomicU64,
}

// SAFETY: the context points to the argument block, which nobody writes, and to the output, which locks.
unsafe impl Sync for Run<'_> {}

/// One thread's part in a launch.
struct Runner<'a> {
    run: &'a Run<'a>,
    variant: &'a Variant,
    arena: Arena,
    groups_done: u64,
    busy: Duration,
    /// This thread has yet to tell the kernel how hot the launch is.
    owes_report: bool,
}

impl Run<'_> {
    fn lead(&self, workers: &Workers) -> Result<(), LaunchError> {
        let mut runner = self.runner(self.variant)?;
        runner.owes_report =
            self.variant.facts.effort == Effort::Quick && settings::get().variants == Variants::Adaptive;

        let estimate = self.launch.estimate();
        if estimate.is_some_and(|time| time < BRIEF) {
            let trial = self.groups.div_ceil(TRIAL_SHARE).next_multiple_of(self.launch.run).min(self.groups);
            if runner.run_groups(0..trial) < BRIEF && trial < self.groups {
                runner.run_groups(trial..self.groups);
            }
        }
        if runner.groups_done < self.groups {
            let chunks = Chunks::new(runner.groups_done..self.groups, self.launch.run, workers.count());
            let first_size =
                estimate.filter(|&time| time >= BRIEF).map_or(1, |time| chunks::size_for(self.groups, time));
            let help = || {
                // A helper that gets no memory leaves its share to the others.
                if let Ok(mut helper) = self.runner(self.variant) {
                    helper.drain(&chunks, first_size);
                    self.busy_nanos.fetch_add(helper.busy.as_nanos() as u64, Ordering::Relaxed);
                }
            };
            let threads = (self.groups - runner.groups_done) as usize;
            workers.share(threads, &help, || runner.drain(&chunks, first_size));
        }

        let busy = runner.busy + Duration::from_nanos(self.busy_nanos.load(Ordering::Relaxed));
        self.launch.kernel.record(self.launch.range.items(), busy);
        runner.report(busy);
        Ok(())
    }

    fn runner<'a>(&'a self, variant: &'a Variant) -> Result<Runner<'a>, LaunchError> {
        let arena = self.arena(variant)?;
        Ok(Runner { run: self, variant, arena, groups_done: 0, busy: Duration::ZERO, owes_report: false })
    }

    fn arena(&self, variant: &Variant) -> Result<Arena, LaunchError> {
        Arena::new(variant, self.launch.local_size, self.launch.arguments.local_bytes)
    }
}

impl Runner<'_> {
    fn drain(&mut self, chunks: &Chunks, mut size: u64) {
        while let Some(groups) = chunks.claim(size) {
            size = chunks::size_after(groups.end - groups.start, self.run_groups(groups));
            if self.owes_report && self.busy >= WARM {
                // Reporting the expected time now lets a long launch gain from its own variant.
                self.report(self.busy.mul_f64((self.run.groups as f64 / self.groups_done as f64).min(1e6)));
            }
            self.upgrade();
        }
    }

    fn run_groups(&mut self, groups: Range<u64>) -> Duration {
        self.groups_done += groups.end - groups.start;
        let start = Instant::now();
        // SAFETY: the launch satisfies the variant's facts, the arena was made for both, and the caller of
        // `Prepared::run` keeps the arguments alive.
        unsafe { call::run_groups(self.variant.code.entry(), &self.run.context, &self.arena, groups) };
        let time = start.elapsed();
        self.busy += time;
        time
    }

    /// Switches to a thorough variant that has arrived during the launch.
    fn upgrade(&mut self) {
        if self.variant.facts.effort == Effort::Quick
            && let Some(variant) = self.run.launch.thorough_variant()
            && let Ok(arena) = self.run.arena(variant)
        {
            (self.variant, self.arena) = (variant, arena);
        }
    }

    fn report(&mut self, launch_time: Duration) {
        if std::mem::take(&mut self.owes_report) {
            let launch = self.run.launch;
            launch.kernel.warm(self.run.variant, launch.facts(), launch_time);
        }
    }
}
