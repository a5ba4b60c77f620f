//! A kernel between its cutting and its vectorization.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use ferrocl_abi::code::{Runtime, Workload};
use ferrocl_abi::facts::Facts;

use super::cuts::Cuts;
use super::regions::Regions;
use super::sub_groups::SubGroupLayout;
use super::waiting::Waiting;
use crate::analysis::duration::most_steps;
use crate::analysis::workload::workload;
use crate::transform::canonical::Canonical;
use crate::transform::private::Area;
use crate::{FunctionId, Module};

pub type Callees = BTreeMap<FunctionId, Canonical>;

pub struct CutKernel {
    /// Without its functions, which are the regions and the callees.
    pub module: Module,
    pub regions: Regions,
    pub callees: Callees,
    /// Of one work-item, with what it keeps across cuts.
    pub frame_bytes: u64,
    pub sub_groups: SubGroupLayout,
    /// A loop that may wait is left in a callee.
    pub cannot_give_way: bool,
    pub was_irreducible: bool,
    pub runtime: Runtime,
    pub workload: Workload,
}

impl CutKernel {
    pub fn new(mut module: Module, mut frame: Area, waiting: &Waiting, facts: &Facts) -> Self {
        let order = module.callees_first();
        let mut functions = std::mem::take(&mut module.functions).into_iter();
        let (_, entry) = functions.next().expect("a module has an entry");
        let callees: Callees = functions.map(|(id, function)| (id, Canonical::new(function))).collect();
        let sub_groups = SubGroupLayout::of(&entry, facts);
        let cuts = Cuts::new(entry, waiting);
        let may_wait = cuts.may_wait() || waiting.is_left_in_call;
        let runtime = if may_wait { Runtime::MayWait } else { bound(&cuts.flow, &order, &callees) };
        let workload = workload(&cuts.flow);
        let regions = Regions::new(cuts, facts.local_size, &mut frame);
        Self {
            module,
            was_irreducible: regions.regions.iter().any(|region| region.flow.was_irreducible),
            regions,
            callees,
            frame_bytes: frame.reserve(0, 8),
            sub_groups,
            cannot_give_way: waiting.is_left_in_call,
            runtime,
            workload,
        }
    }
}

/// `order` is that of [`Module::callees_first`].
fn bound(entry: &Canonical, order: &[FunctionId], callees: &Callees) -> Runtime {
    let mut bounds = SecondaryMap::new();
    for &id in order {
        bounds[id] = most_steps(callees.get(&id).unwrap_or(entry), |callee| bounds[callee]);
    }
    bounds[Module::ENTRY].map_or(Runtime::Unbounded, Runtime::Steps)
}
