//! The lists of LLVM's passes.
//!
//! Some are left out because they undo what the SPMD passes look for. Jump threading and lookup tables
//! hide uniform branches, widened induction variables hide 32-bit indices, partial unrolling and redundancy
//! elimination across iterations hide strides, and loop idioms turn into calls.

use ferrocl_protocol::facts::Effort;

use super::define::fold_stand_ins;
use super::unroll::{self, Budget};
use crate::llvm::{Unit, Value, space};

const CLEAN: &str = "function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>)";
const HOIST: &str = "function(loop-mssa(loop-rotate,licm))";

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
        unit.run(CLEAN);
        for _ in (0..FOLDING_ROUNDS).take_while(|_| fold_stand_ins(unit)) {
            unit.run("function(instsimplify,simplifycfg)");
        }
        separate_memory();
        if unit.definitions().any(unroll::may_loop) {
            unit.run(HOIST);
        }
    };
    clean();
    let mut budget = Budget::new(effort);
    for _ in (0..UNROLLING_ROUNDS).take_while(|_| budget.unroll(unit)) {
        clean();
    }
    unit.run(match effort {
        Effort::Quick => "function(correlated-propagation,instsimplify,adce,simplifycfg)",
        Effort::Thorough => {
            "function(gvn<no-pre;no-load-pre>,correlated-propagation,dse,instcombine<no-verify-fixpoint>,adce,simplifycfg)"
        }
    });
}
