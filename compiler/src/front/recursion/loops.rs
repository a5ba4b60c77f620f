//! Turns tail calls into loops.

use std::collections::{HashMap, HashSet};

use super::{Budget, redirect, shield};
use crate::llvm::{Block, Opcode, Place, Type, Unit, Value, space};

/// The most instructions, phis included, that a return brings along when it moves.
const SHORT_ENDING: usize = 16;

/// Replaces functions that call each other by ones that do not, or else leaves them as they are: a loop around what
/// remains of the recursion would hide its depth.
pub fn replace<'c>(
    unit: &Unit<'c>,
    cycle: &[Value<'c>],
    unsettled: &HashSet<Value<'c>>,
    budget: &mut Budget,
) -> Option<()> {
    let copies: Vec<_> = cycle.iter().map(|&function| budget.copy(function)).collect::<Option<_>>()?;
    copies.iter().try_for_each(|&copy| keep_addresses_at_home(unit, copy, unsettled, budget))?;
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

/// No call is a last act once another function may have kept the address of a variable. So those that are lent one
/// are inlined, and built-ins are marked as keeping none.
fn keep_addresses_at_home<'c>(
    unit: &Unit<'c>,
    function: Value<'c>,
    unsettled: &HashSet<Value<'c>>,
    budget: &mut Budget,
) -> Option<()> {
    let lent = |call: Value<'c>| {
        let may_be_private =
            |ty: Type| ty.is_pointer() && [space::PRIVATE, space::GENERIC].contains(&ty.space());
        (0..call.argument_count()).filter(move |&index| may_be_private(call.operand(index).ty()))
    };
    let is_loan = |call: &Value<'c>| !unsettled.contains(&call.callee()) && lent(*call).next().is_some();
    while let Some(call) = function.calls().filter(is_loan).find(|call| !call.callee().is_declaration()) {
        let borrower = budget.copy(call.callee())?;
        redirect(call, borrower);
        shield::raise(unit, borrower);
        call.inline_call().then_some(())?;
    }
    for call in function.calls().filter(|call| is_loan(call) && !call.ty().is_pointer()) {
        lent(call).for_each(|index| call.add_attribute(Place::Parameter(index), "captures", 0));
    }
    shield::raise(unit, function);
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
