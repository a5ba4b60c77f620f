//! The SPMD passes: from what one work-item does to a function that runs a range of work-groups.

mod alignment;
mod burden;
mod choice;
mod combine;
mod cost;
mod cuts;
mod early_exits;
mod gang;
mod groups;
mod launch;
mod peel;
mod plan;
mod regions;
pub mod remark;
mod report;
mod schedule;
mod shape;
mod sub_groups;
mod uniformity;
mod unroll;
mod vectorize;
mod waiting;

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use ferrocl_abi::TABLE_ALIGNMENT;
use ferrocl_abi::code::{Runtime, Scratch, Workload};
use ferrocl_abi::facts::{Bias, Effort, Facts};
use rustc_hash::FxHashMap;

use crate::target::Target;

pub use gang::{GROUPS, Gang};
pub use plan::GangChoice;
pub use report::Transformation;
pub use sub_groups::sub_group_width;

use self::combine::combine_accesses;
use self::cuts::Cuts;
use self::early_exits::settle_early_exits;
use self::groups::EntryBuilder;
use self::launch::ScratchLayout;
use self::peel::peel_unanimous_iterations;
use self::plan::Planner;
use self::regions::{Region, Regions};
use self::remark::Explanation;
use self::sub_groups::SubGroupLayout;
use self::uniformity::{Scope, Speculation};
use self::unroll::unroll_walks;
use self::vectorize::ModuleState;
use self::waiting::Waiting;
use crate::analysis::duration::most_steps;
use crate::analysis::workload::workload;
use crate::transform::addresses::narrow_addresses;
use crate::transform::alignment::prove_private_alignment;
use crate::transform::canonical::Canonical;
use crate::transform::private::{access_by_words, place_variables};
use crate::transform::simplify::{simplify, tidy};
use crate::{Function, FunctionId, Module, Space, VariableData};

pub struct Lowered {
    pub module: Module,
    pub scratch: Scratch,
    /// The order of instructions is part of the plan.
    pub keeps_order: bool,
    pub runtime: Runtime,
    pub workload: Workload,
    pub challengers: Vec<Bias>,
    pub transformations: BTreeSet<Transformation>,
    /// It has remarks only if the module knows its source.
    pub explanation: Explanation,
}

/// Turns a work-item module into a vector module, for launches of which the facts hold.
pub fn lower(module: Module, facts: &Facts, target: Target) -> Lowered {
    lower_with(module, facts, target, None)
}

/// As [`lower`], with gangs of a given shape. Results never depend on the shape.
pub fn lower_with(mut module: Module, facts: &Facts, target: Target, choice: Option<GangChoice>) -> Lowered {
    let layout = ScratchLayout::new(&module);
    module.variables.values_mut().for_each(keep_in_one_page);
    let mut frame = place_variables(&mut module);
    if frame.bytes > 0 {
        prove_private_alignment(&mut module);
    }
    let waiting = Waiting::gather_in_entry(&mut module);
    let callees = module.callees_first();
    let mut functions = std::mem::take(&mut module.functions)
        .into_iter()
        .map(|(id, function)| (id, prepare(function, facts)));
    let (_, mut kernel) = functions.next().expect("a module has an entry");
    let sources: FxHashMap<_, _> = functions.map(|(id, function)| (id, Canonical::new(function))).collect();

    settle_early_exits(&mut kernel, facts.local_size);
    let (name, demands) = (kernel.name.clone(), SubGroupLayout::of(&kernel, facts));
    let cuts = Cuts::new(kernel, &waiting);
    let runtime = match cuts.may_wait() || waiting.is_left_in_call {
        true => Runtime::MayWait,
        false => bound(&cuts.flow, &callees, &sources),
    };
    let workload = workload(&cuts.flow);
    let mut regions = Regions::new(cuts, facts.local_size, &mut frame);
    let flows: Vec<_> = sources.values().collect();
    let planner = Planner::new(&regions, &flows, demands, waiting.is_left_in_call, facts, target);
    let (proven, likely) = [Speculation::None, Speculation::Any]
        .map(|speculation| Scope::gang(planner.first_gang(), speculation))
        .into();
    let mut transformations = BTreeSet::new();
    let mut note =
        |transformation, is_taken: bool| transformations.extend(is_taken.then_some(transformation));
    for Region { flow, .. } in &mut regions.regions {
        note(Transformation::Reducible, flow.was_irreducible);
        if facts.effort == Effort::Thorough {
            note(Transformation::Peeling, peel_unanimous_iterations(flow, &proven));
            note(Transformation::Unrolling, unroll_walks(flow, &likely));
        }
        note(Transformation::Combining, combine_accesses(flow, &likely, facts));
    }

    let plan = planner.plan(&regions, choice);
    note(Transformation::Regions, regions.first_parked > 1);
    note(Transformation::Waiting, runtime == Runtime::MayWait);
    note(Transformation::EarlyExits, regions.has_early_exits);
    note(Transformation::WideGang, plan.wide.iter().any(Option::is_some));
    note(Transformation::PackedRows, plan.narrow.rows > 1);
    note(Transformation::AcrossGroups, plan.spans_groups());
    note(Transformation::FlatGroups, demands.is_flat);
    note(Transformation::Scalar, plan.narrow.lanes == 1);
    note(Transformation::Calls, !sources.is_empty());
    let frame_bytes = frame.reserve(0, 8);
    let scratch = plan.scratch(&regions, layout.bytes, frame_bytes, demands.is_flat);

    let mut state = ModuleState {
        facts,
        target,
        layout,
        frame_bytes,
        sources: &sources,
        callees: Vec::new(),
        versions: Default::default(),
        remarks: (!module.source.files.is_empty() && !facts.checked).then(BTreeSet::new),
    };
    let entry = EntryBuilder::build(&name, &mut state, &regions, &plan, demands.is_flat);
    let gangs = plan.wide.iter().map(|wide| wide.unwrap_or(plan.narrow)).collect();
    let explanation = Explanation { gangs, remarks: state.remarks.unwrap_or_default() };
    module.functions = [entry].into_iter().chain(state.callees).collect();
    module.functions.values_mut().for_each(simplify);
    Lowered {
        module,
        scratch,
        keeps_order: plan.keeps_order,
        runtime,
        workload,
        challengers: plan.challengers,
        transformations,
        explanation,
    }
}

/// `callees` are in the order of [`Module::callees_first`].
fn bound(kernel: &Canonical, callees: &[FunctionId], sources: &FxHashMap<FunctionId, Canonical>) -> Runtime {
    let mut bounds = SecondaryMap::new();
    for &id in callees {
        bounds[id] = most_steps(sources.get(&id).unwrap_or(kernel), |callee| bounds[callee]);
    }
    bounds[Module::ENTRY].map_or(Runtime::Unbounded, Runtime::Steps)
}

/// A table is read whole only if it lies in one page.
fn keep_in_one_page(variable: &mut VariableData) {
    if variable.space == Space::Constant {
        variable.align =
            variable.align.max(variable.size.min(TABLE_ALIGNMENT as u64).next_power_of_two() as u32);
    }
}

/// Brings a function's accesses to memory into the forms that the vectorizer takes.
fn prepare(mut function: Function, facts: &Facts) -> Function {
    tidy(&mut function);
    function = narrow_addresses(&function, facts);
    tidy(&mut function);
    function = access_by_words(&function);
    tidy(&mut function);
    function
}
