//! Tells a kernel whether some of a group's work-items may return while others go on to a barrier.

use ferrocl_abi::facts::Facts;

use super::uniformity::{Scope, Uniformity};
use crate::transform::canonical::Canonical;
use crate::transform::rewrite::{Rewriter, rewrite};
use crate::transform::simplify::simplify;
use crate::{Function, InstData, Module, Op, Scalar};

/// Makes each [`Op::MayExitEarly`] a constant.
pub fn settle_early_exits(module: &mut Module, facts: &Facts) {
    let kernel = &mut module.functions[Module::ENTRY];
    if kernel.reachable_insts().all(|inst| inst.op != Op::MayExitEarly) {
        return;
    }
    let whole = answered(kernel, false);
    let flow = Canonical::new(whole.clone());
    let uniformity = Uniformity::new(&flow, &Scope::group(facts.local_size));
    let has_barrier = |&block: &_| flow.function.insts_in(block).any(|inst| inst.op == Op::Barrier);
    let is_whole = flow.cfg.order.iter().copied().filter(has_barrier).all(|at| uniformity.steps[at].is_whole);
    *kernel = if is_whole { whole } else { answered(kernel, true) };
}

fn answered(kernel: &Function, answer: bool) -> Function {
    let mut kernel = rewrite(kernel, |rewriter: &mut Rewriter, inst: &InstData| match inst.op {
        Op::MayExitEarly => [rewriter.builder.int(Scalar::I1, answer.into())].into_iter().collect(),
        _ => rewriter.copy(inst),
    });
    simplify(&mut kernel);
    kernel
}
