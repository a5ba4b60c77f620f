//! The lists of LLVM's passes.
//!
//! Some are left out because they undo what the SPMD passes look for. Jump threading and lookup tables
//! hide uniform branches, widened induction variables hide 32-bit indices, partial unrolling and redundancy
//! elimination across iterations hide strides, and loop idioms turn into calls.

use std::collections::HashSet;
use std::sync::Once;

use ferrocl_protocol::facts::Effort;

use super::inline;
use crate::llvm::{self, Unit, Value};

/// The largest size of a fully unrolled loop, for each effort.
const QUICK_UNROLLING: u32 = 300;
const THOROUGH_UNROLLING: u32 = 4000;

/// Past this size a kernel is unrolled as if somebody waited for it.
const HUGE: u64 = 40_000;

const COMBINE: &str = "instcombine<no-verify-fixpoint>";
const HOIST: &str = "loop-mssa(loop-rotate,licm)";
const NUMBER_VALUES: &str = "gvn<no-pre;no-load-pre>";

/// Vectors are split here, so that every later budget counts components.
pub fn before_inlining(unit: &Unit) {
    // `#pragma unroll` is advice for another device. It would override the budgets, and unroll in part.
    let loop_hints = unit.metadata_kind("llvm.loop");
    unit.definitions()
        .flat_map(Value::blocks)
        .for_each(|block| block.terminator().remove_metadata(loop_hints));
    unit.run("function(sroa,scalarizer,early-cse,simplifycfg)");
}

pub fn after_inlining(unit: &Unit, effort: Effort) {
    set_unrolling_budgets();
    let is_huge = unit.definitions().map(inline::size).sum::<u64>() > HUGE;
    let unroll = unroll(if is_huge { Effort::Quick } else { effort });
    let clean = format!("sroa,early-cse<memssa>,simplifycfg,{COMBINE}");
    let loops = format!("{HOIST},{unroll},{clean}");
    let passes = match (effort, unit.definitions().any(may_loop)) {
        (Effort::Quick, false) => clean,
        (Effort::Quick, true) => format!("{clean},{loops}"),
        (Effort::Thorough, false) => format!("{clean},{NUMBER_VALUES},dse"),
        // Unrolling an outer loop can make an inner loop's count constant.
        (Effort::Thorough, true) => format!("{clean},{loops},{NUMBER_VALUES},{loops},dse"),
    };
    let finish = if effort == Effort::Thorough { format!("{COMBINE},adce") } else { "adce".into() };
    unit.run(&format!("function({passes},correlated-propagation,{finish},simplifycfg)"));
}

/// Unrolls only loops with a constant count, and only in full.
fn unroll(effort: Effort) -> String {
    let level = if effort == Effort::Thorough { "O3" } else { "O2" };
    format!("loop-unroll<{level};no-runtime;no-partial;no-peeling;no-upperbound;full-unroll-max=80>")
}

/// LLVM takes budgets only as options of the process: one for level 2 and one for level 3.
fn set_unrolling_budgets() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        llvm::set_options(&[
            format!("-unroll-threshold-default={QUICK_UNROLLING}"),
            format!("-unroll-threshold-aggressive={THOROUGH_UNROLLING}"),
            "-unroll-max-iteration-count-to-analyze=0".into(),
        ]);
    });
}

/// Every loop has an edge to a block that stands no later than its source.
fn may_loop(function: Value) -> bool {
    let mut seen = HashSet::new();
    function.blocks().any(|block| {
        seen.insert(block);
        block.successors().any(|successor| seen.contains(&successor))
    })
}
