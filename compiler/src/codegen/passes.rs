//! Which of LLVM's passes run on a vector module. Its vectorizers never do.

use ferrocl_abi::facts::Effort;

use crate::arch;
use crate::growth::{affords_hoisted_constants, affords_loop_passes};
use crate::llvm::Unit;

/// For [`Effort::Thorough`]. The SPMD passes have folded, numbered values and dropped dead code already,
/// which is all that [`Effort::Quick`] gets.
pub fn clean_up(unit: &Unit) -> String {
    const ROUND: &str = "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg";
    match unit.definitions().all(|function| affords_loop_passes(function, Effort::Thorough)) {
        true => format!("function({ROUND},loop-mssa(loop-rotate,licm),{ROUND})"),
        false => format!("function({ROUND})"),
    }
}

/// Passes of the code generator for things that our code never has.
const IDLE: &str = "mergeicmps expand-memcmp gc-lowering shadow-stack-gc-lowering gc-analysis \
    replace-with-veclib partially-inline-libcalls post-inline-ee-instrument interleaved-access \
    indirectbr-expand dwarf-eh-prepare objc-arc-contract callbrprepare safe-stack stack-coloring \
    localstackalloc removeredundantdebugvalues fixup-statepoint-caller-saved kcfi fentry-insert \
    xray-instrumentation patchable-function funclet-layout remove-loads-into-fake-uses stackmap-liveness \
    livedebugvalues machine-sanmd stack-frame-layout cfi-instr-inserter pseudo-probe-inserter";

/// Those that take more time than they save, unless the kernel is hot.
const POLISH: &str = "loop-simplify canon-freeze loop-reduce consthoist early-tailduplication early-ifcvt \
    machine-combiner machine-cse machine-sink lrshrink machine-scheduler machine-cp machinelicm \
    postra-machine-sink shrink-wrap machine-latecleanup tailduplication post-RA-sched";

/// Lists of the code generator's passes that are left out.
pub fn skipped(unit: &Unit, effort: Effort, keeps_order: bool) -> Vec<&'static str> {
    let mut skipped = vec![IDLE, arch::UNWANTED_PASSES, arch::FAULTY_PASSES];
    if effort == Effort::Quick {
        skipped.extend([POLISH, arch::POLISHING_PASSES]);
    }
    if !unit.definitions().all(|function| affords_hoisted_constants(function, effort)) {
        skipped.push("early-machinelicm");
    }
    skipped.extend(keeps_order.then_some("machine-scheduler"));
    skipped
}
