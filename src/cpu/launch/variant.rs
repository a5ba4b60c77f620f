//! The facts of a launch, and which of its kernel's variants they allow.

use std::sync::Arc;
use std::time::Duration;

use ferrocl_abi::code::Runtime;
use ferrocl_abi::facts::{Effort, Facts};

use super::Launch;
use super::range::LANES;
use crate::service::{CodeError, Variant};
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

impl Launch {
    /// Whether the code is ready, will probably take less time than waking a worker, and cannot take long.
    pub fn is_brief(&self) -> bool {
        self.estimate().is_some_and(|time| time < BRIEF)
            && self.ready_variant().is_some_and(|variant| self.ends_soon(variant))
            && self.variables.as_ref().is_none_or(|variables| variables.are_constructed())
    }

    /// Whether it is proven to, whatever its arguments.
    pub(super) fn ends_soon(&self, variant: &Variant) -> bool {
        match variant.initial().runtime {
            Runtime::Steps(steps) => steps.saturating_mul(self.range.items()) <= BRIEF_STEPS,
            Runtime::Unbounded | Runtime::MayWait => false,
        }
    }

    /// Has the machine code made while the launch waits for other commands.
    pub fn anticipate(&self) {
        if self.ready_variant().is_none() {
            self.kernel.code.note_enqueue(|| self.shape(), self.suits_a_guess());
        }
    }

    /// This may mean waiting for the compiler.
    pub(super) fn choose_variant(&self) -> Result<Arc<Variant>, CodeError> {
        let code = &self.kernel.code;
        code.note_launch();
        let variant = match self.ready_variant() {
            Some(variant) => Arc::clone(variant),
            None if settings::get().variants == Variants::Thorough => code.wait_for_thorough(self.facts())?,
            None => Arc::clone(code.wait_for_quick(self.shape(), self.suits_a_guess())?),
        };
        let is_unknown = !self.kernel.has_run() && !self.is_best(&variant);
        let tuned = is_unknown.then(|| self.tune_ahead(&variant)).flatten();
        Ok(tuned.unwrap_or(variant))
    }

    /// Better code, if the launch is expected to be so long that it should not start without.
    fn tune_ahead(&self, quick: &Variant) -> Option<Arc<Variant>> {
        let items = self.local_size.into_iter().fold(self.run, u64::saturating_mul).max(1);
        let steps = quick.initial().workload.steps(self.arguments.bytes()) * items.div_ceil(LANES) as f64;
        let chunk = Duration::try_from_secs_f64(steps * STEP_SECONDS).unwrap_or(Duration::MAX);
        let chunks = (self.range.items() / items).try_into().unwrap_or(u32::MAX);
        self.kernel.code.tune_ahead(quick, || self.facts(), chunk, chunks);
        self.best_variant().cloned()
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
