//! Turns tail calls into loops.

use std::collections::HashMap;

use super::{Budget, redirect, shield};
use crate::llvm::{Block, Opcode, Value};

/// The most instructions, phis included, that a return brings along when it moves.
const SHORT_ENDING: usize = 16;

/// Replaces functions that call each other by ones that do not, or else leaves them as they are: a loop around what
/// remains of the recursion would hide its depth.
pub fn replace(cycle: &[Value], budget: &mut Budget) -> Option<()> {
    let copies: Vec<_> = cycle.iter().map(|&function| budget.copy(function)).collect::<Option<_>>()?;
    let copy_of: HashMap<_, _> = cycle.iter().copied().zip(copies.iter().copied()).collect();
    for call in copies.iter().flat_map(|copy| copy.calls()) {
        copy_of.get(&call.callee()).inspect(|&&copy| redirect(call, copy));
    }
    // Each in turn loses its calls of itself, and is inlined into the later ones. Then each calls only later ones.
    for (position, &copy) in copies.iter().enumerate() {
        hoist_returns(copy);
        shield::fold(copy);
        copy.run("tailcallelim");
        if copy.using_functions().contains(&copy) {
            return None;
        }
        let is_later = |call: &Value| call.is_call() && copies[position..].contains(&call.block().function());
        for call in copy.users().filter(is_later).collect::<Vec<_>>() {
            budget.spend(copy).filter(|()| call.inline_call())?;
        }
    }
    for (function, copy) in cycle.iter().zip(copies) {
        function.replace_uses(copy);
    }
    Some(())
}

/// A call is seen as a last act only if a return follows in its own block.
fn hoist_returns(function: Value) {
    let is_short_ending = |block: Block| {
        block.terminator().is(Opcode::LLVMRet)
            && block.instructions().nth(SHORT_ENDING).is_none()
            && !block.instructions().any(|instruction| instruction.is_call())
    };
    let jumps_to_ending = |block: &Block| {
        let jump = block.terminator();
        jump.is(Opcode::LLVMBr) && jump.operands().count() == 1 && block.successors().all(is_short_ending)
    };
    let hoist = || function.blocks().filter(jumps_to_ending).map(|block| block.absorb_successor()).count();
    while hoist() > 0 {}
}
