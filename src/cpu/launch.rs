//! One launch of a kernel: its facts, and its choice of variant.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use ferrocl_abi::code::Runtime;
use ferrocl_abi::facts::{COMPACT_LIMIT, Effort, Facts};

use super::arguments::Arguments;
use super::range::LANES;
use super::run::ReadyLaunch;
use super::{Kernel, LaunchError, NdRange, Value, Variables, Workers};
use crate::service::Variant;
use crate::settings::{self, Variants};

/// Work that takes less than this is done before another thread could be of use.
pub(super) const BRIEF: Duration = Duration::from_micros(20);
/// Whatever its data, a launch of at most this many instructions is over within a few milliseconds.
const BRIEF_STEPS: u64 = 1 << 22;
/// What a register of work-items takes for one instruction of quick code.
const STEP_SECONDS: f64 = 0.5e-9;
/// Up to this many work-items, waiting for code that fills registers takes longer than it saves.
const FEW_ITEMS: u64 = 4096;
/// Few kernels gain from a gang of more work-items.
const ROOMY_TILE: u64 = 8 * LANES;

/// A kernel with its range and a copy of its arguments.
pub struct Launch {
    pub(super) kernel: Arc<Kernel>,
    pub(super) variables: Option<Arc<Variables>>,
    pub(super) range: NdRange,
    pub(super) local_size: [u64; 3],
    /// The groups that a thread takes at once, at the least.
    run: u64,
    pub(super) arguments: Arguments,
    compact: bool,
    observes_groups: bool,
    whole_groups: bool,
}

impl Launch {
    /// `values` are all of the kernel's arguments, in order.
    pub fn new<'a>(
        kernel: &Arc<Kernel>,
        variables: Option<Arc<Variables>>,
        workers: &Workers,
        range: NdRange,
        values: impl IntoIterator<Item = Value<'a>>,
    ) -> Self {
        let arguments = Arguments::new(kernel.signature(), values);
        let ids_fit =
            (0..3).all(|dim| range.offset[dim].saturating_add(range.global_size[dim]) <= COMPACT_LIMIT);
        let observes_groups = kernel.signature().observes_groups;
        let local_size = range.cut(kernel.signature(), workers.count());
        Self {
            kernel: Arc::clone(kernel),
            variables,
            range,
            local_size,
            run: range.run_of_groups(local_size, workers.count()),
            compact: ids_fit && arguments.compact,
            observes_groups,
            whole_groups: !observes_groups || range.is_divided_by(local_size),
            arguments,
        }
    }

    pub fn name(&self) -> &str {
        &self.kernel.signature().name
    }

    pub fn range(&self) -> &NdRange {
        &self.range
    }

    /// Whether the code is ready, will probably take less time than waking a worker, and cannot take long.
    pub fn is_brief(&self) -> bool {
        let is_bounded = |variant: &Arc<Variant>| match variant.candidate(0).runtime {
            Runtime::Steps(steps) => steps.saturating_mul(self.range.items()) <= BRIEF_STEPS,
            Runtime::Unbounded | Runtime::MayWait => false,
        };
        self.estimate().is_some_and(|time| time < BRIEF)
            && self.ready_variant().is_some_and(is_bounded)
            && self.variables.as_ref().is_none_or(|variables| variables.are_constructed())
    }

    /// The size of the groups or tiles in which some code runs, and how many a thread takes at once, at the least.
    ///
    /// Work-items that wait for each other need the groups that the application knows, one to a thread.
    pub(super) fn cut_for(&self, runtime: Runtime, workers: &Workers) -> ([u64; 3], u64) {
        match runtime {
            Runtime::MayWait if self.range.items() > 0 => {
                (self.range.group_size(self.kernel.signature(), workers.count()), 1)
            }
            _ => (self.local_size, self.run),
        }
    }

    /// Whether any word of its arguments is one of these addresses.
    pub fn mentions(&self, addresses: &Range<usize>) -> bool {
        self.arguments
            .bytes()
            .as_chunks()
            .0
            .iter()
            .any(|&word| addresses.contains(&usize::from_ne_bytes(word)))
    }

    /// Has the machine code made while the launch waits for other commands.
    pub fn anticipate(&self) {
        if self.ready_variant().is_none() {
            self.kernel.code.note_enqueue(|| self.shape(), self.suits_a_guess());
        }
    }

    /// Constructs the program's objects and finds the machine code, which may mean waiting for the compiler.
    pub fn prepare(&self, workers: &Workers) -> Result<ReadyLaunch<'_>, LaunchError> {
        self.variables.iter().try_for_each(|variables| variables.construct(workers))?;
        self.choose_variant()
    }

    pub(super) fn choose_variant(&self) -> Result<ReadyLaunch<'_>, LaunchError> {
        let code = &self.kernel.code;
        code.note_launch();
        let variant = match self.ready_variant() {
            Some(variant) => Arc::clone(variant),
            None if settings::get().variants == Variants::Thorough => code.wait_for_thorough(self.facts())?,
            None => Arc::clone(code.wait_for_quick(self.shape(), self.suits_a_guess())?),
        };
        let is_unknown = !self.kernel.has_run() && !self.is_best(&variant);
        let tuned = is_unknown.then(|| self.tune_ahead(&variant)).flatten();
        Ok(ReadyLaunch { launch: self, variant: tuned.unwrap_or(variant) })
    }

    /// Better code, if the launch is expected to be so long that it should not start without.
    fn tune_ahead(&self, quick: &Variant) -> Option<Arc<Variant>> {
        let items = self.local_size.into_iter().fold(self.run, u64::saturating_mul).max(1);
        let steps = quick.candidate(0).workload.steps(self.arguments.bytes()) * items.div_ceil(LANES) as f64;
        let chunk = Duration::try_from_secs_f64(steps * STEP_SECONDS).unwrap_or(Duration::MAX);
        let chunks = (self.range.items() / items).try_into().unwrap_or(u32::MAX);
        self.kernel.code.tune_ahead(quick, || self.facts(), chunk, chunks);
        self.best_variant().cloned()
    }

    pub(super) fn estimate(&self) -> Option<Duration> {
        self.kernel.estimate(self.range.items())
    }

    fn ready_variant(&self) -> Option<&Arc<Variant>> {
        let fills_a_register = |variant: &&Arc<Variant>| variant.facts.tile.map(items_in) >= Some(LANES);
        let code = &self.kernel.code;
        let mut others = code
            .thorough_variants()
            .filter(fills_a_register)
            .chain(code.quick_variants(self.suits_a_guess()));
        self.best_variant().or_else(|| others.find(|variant| self.satisfies(&variant.facts)))
    }

    /// Code that does not know the local size puts one row in a register.
    fn suits_a_guess(&self) -> bool {
        self.local_size[0] >= LANES || self.range.items() <= FEW_ITEMS
    }

    pub(super) fn best_variant(&self) -> Option<&Arc<Variant>> {
        self.kernel
            .code
            .thorough_variants()
            .find(|variant| self.is_best(variant) && self.satisfies(&variant.facts))
    }

    /// Code for a smaller tile is still right, but it may have too few lanes or registers.
    pub(super) fn is_best(&self, variant @ Variant { facts, .. }: &Variant) -> bool {
        let is_roomy = |tile| items_in(tile) >= items_in(self.tile()).min(ROOMY_TILE);
        facts.effort == Effort::Thorough && facts.tile.is_none_or(is_roomy) && !variant.has_expired()
    }

    /// The facts that seldom change from launch to launch.
    #[inline]
    fn shape(&self) -> Facts {
        Facts {
            compact: self.compact,
            whole_groups: self.whole_groups,
            near_words: self.arguments.near_words,
            disjoint: self.arguments.disjoint,
            zero_offset: self.range.offset == [0; 3],
            work_dim: Some(self.range.work_dim as u8),
            local_size: self.observes_groups.then(|| self.local_size.map(|size| size as u32)),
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
    pub(super) fn facts(&self) -> Facts {
        let arguments = (0..).zip(&self.kernel.signature().arguments);
        Facts {
            arguments: arguments
                .filter(|(_, argument)| argument.kind.can_be_fact())
                .map(|(position, argument)| (position, self.arguments.bits(argument)))
                .collect(),
            ..self.facts_without_arguments()
        }
    }

    #[inline]
    fn facts_without_arguments(&self) -> Facts {
        Facts {
            effort: Effort::Thorough,
            tile: Some(self.tile()),
            global_size: self.whole_groups.then_some(self.range.global_size),
            alignment: self.arguments.alignment,
            ..self.shape()
        }
    }

    fn satisfies(&self, facts: &Facts) -> bool {
        let declared = &self.kernel.signature().arguments;
        let has_argument = |position, bits| self.arguments.bits(&declared[position as usize]) == bits;
        facts.hold_for(&self.facts_without_arguments(), has_argument)
    }
}

fn items_in(tile: [u32; 3]) -> u64 {
    tile.into_iter().map(u64::from).product()
}
