//! The names of the passes, and what shows their results.

use std::collections::BTreeSet;

use super::kernel::CutKernel;
use super::snapshot::Snapshot;
use crate::transform::canonical::Canonical;
use crate::{Function, Module, Stage};

/// In the order in which [`super::lower_with`] runs them. Their comments are the help of `ferrocl compile --after`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Pass {
    /// Keeps each small constant table in one page
    AlignTables,
    /// Makes private pointers offsets into a frame
    Frames,
    /// Proves the alignment of private accesses
    PrivateAlignment,
    /// Inlines the functions with a loop that may wait
    InlineWaiting,
    /// Removes dead code and trivial parameters
    Tidy,
    /// Rewrites addresses as an object's start plus a 32-bit offset
    NarrowAddresses,
    /// Splits private accesses into words
    PrivateWords,
    /// Settles whether work-items may return before a barrier
    EarlyExits,
    /// Cuts the kernel at barriers and in loops that may wait
    Regions,
    /// Runs a loop without masks while the whole gang stays in it (thorough code)
    Peel,
    /// Unrolls walks along rows (thorough code)
    Unroll,
    /// Joins accesses to neighbouring places
    Combine,
    /// Prices gangs, and chooses them
    Plan,
    /// Builds the loops over groups and gangs, and each gang's code
    Vectorize,
    /// Folds, numbers values and removes dead code
    Simplify,
}

pub struct Runner<'a> {
    inspect: &'a mut dyn FnMut(Pass, Snapshot),
    /// What modules must be valid as.
    pub stage: Stage,
    /// The passes on regions that have changed one.
    pub effective: BTreeSet<Pass>,
}

impl<'a> Runner<'a> {
    pub fn new(inspect: &'a mut dyn FnMut(Pass, Snapshot)) -> Self {
        Self { inspect, stage: Stage::Lowering, effective: BTreeSet::new() }
    }

    pub fn show(&mut self, pass: Pass, snapshot: Snapshot) {
        (self.inspect)(pass, snapshot);
    }

    pub fn on_module<T>(&mut self, pass: Pass, module: &mut Module, run: impl FnOnce(&mut Module) -> T) -> T {
        let result = run(module);
        self.show(pass, Snapshot::module(module, self.stage));
        result
    }

    pub fn on_functions(&mut self, pass: Pass, module: &mut Module, run: impl FnMut(&mut Function)) {
        self.on_module(pass, module, |module| module.functions.values_mut().for_each(run));
    }

    /// `run` tells whether it has changed its region.
    pub fn on_regions(
        &mut self,
        pass: Pass,
        kernel: &mut CutKernel,
        mut run: impl FnMut(&mut Canonical) -> bool,
    ) {
        for region in &mut kernel.regions.regions {
            self.effective.extend(run(&mut region.flow).then_some(pass));
        }
        self.show(pass, Snapshot::regions(kernel));
    }
}
