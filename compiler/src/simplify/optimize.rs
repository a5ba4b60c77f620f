//! The lists of LLVM's passes.
//!
//! Some are left out because they undo what the SPMD passes look for. Jump threading and lookup tables
//! hide uniform branches, widened induction variables hide 32-bit indices, partial unrolling and redundancy
//! elimination across iterations hide strides, and loop idioms turn into calls.

use ferrocl_abi::facts::Effort;

use super::define::fold_stand_ins;
use super::unroll::Budget;
use crate::growth::{affords_combining, affords_loop_passes, backward_edges};
use crate::llvm::{Unit, Value, space};

const HOIST: &str = "loop-mssa(loop-rotate,licm)";

/// Unrolling a loop can make the count of another constant.
const UNROLLING_ROUNDS: usize = 3;

/// The small IR folds the stand-ins that are left after these.
const FOLDING_ROUNDS: usize = 4;

/// Vectors are split here, so that constants and dead code are found in each component.
pub fn before_inlining(unit: &Unit) {
    // Nobody can watch private memory. Kernels make it volatile to steer a GPU's register allocator.
    let is_private =
        |access: &Value| access.address().is_some_and(|address| address.ty().space() == space::PRIVATE);
    unit.instructions().filter(is_private).for_each(|access| access.clear_volatile());
    unit.run("function(sroa,scalarizer,early-cse,simplifycfg)");
}

/// `separate_memory` says anew which accesses cannot overlap.
pub fn after_inlining(unit: &Unit, effort: Effort, separate_memory: impl Fn()) {
    separate_memory();
    let clean = || {
        // The variable that is in the way may turn into registers.
        if !unit.definitions().all(affords_combining) {
            unit.run("function(sroa)");
        }
        unit.run(&format!("function(sroa,early-cse<memssa>,simplifycfg,{})", combiner(unit)));
        for _ in (0..FOLDING_ROUNDS).take_while(|_| fold_stand_ins(unit)) {
            unit.run("function(instsimplify,simplifycfg)");
        }
        separate_memory();
        with_affordable_loops(unit, effort).for_each(|function| function.run(HOIST));
    };
    clean();
    let mut budget = Budget::new(effort);
    for _ in (0..UNROLLING_ROUNDS).take_while(|_| budget.unroll(with_affordable_loops(unit, effort))) {
        clean();
    }
    let last = match effort {
        Effort::Quick => "correlated-propagation,instsimplify",
        Effort::Thorough => &format!("gvn<no-pre;no-load-pre>,correlated-propagation,dse,{}", combiner(unit)),
    };
    unit.run(&format!("function({last},adce,simplifycfg)"));
}

fn combiner(unit: &Unit) -> &'static str {
    if unit.definitions().all(affords_combining) { "instcombine<no-verify-fixpoint>" } else { "instsimplify" }
}

fn with_affordable_loops<'c>(unit: &Unit<'c>, effort: Effort) -> impl Iterator<Item = Value<'c>> {
    unit.definitions()
        .filter(move |&function| backward_edges(function) > 0 && affords_loop_passes(function, effort))
}
