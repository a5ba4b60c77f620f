//! Proves that a loop gets on whatever others do, from a comparison that holds whenever it goes round.

use super::influence::Influence;
use crate::{
    Arith, AtomicOp, Conversion, FloatCondition, Function, InstData, IntCondition, Op, Terminator, Value,
};

/// `updates` are the loop's atomics, and its calls that have any.
pub fn is_certain(influence: &Influence, updates: &[&InstData]) -> bool {
    use IntCondition::*;
    comparisons_on_every_trip(influence).into_iter().any(|(condition, left, right)| match condition {
        Ne => retries(influence, left, right) || retries(influence, right, left),
        Slt | Sle | Ult | Ule => !influence.is_polled(right) && is_ticket(influence, left, updates),
        Sgt | Sge | Ugt | Uge => !influence.is_polled(left) && is_ticket(influence, right, updates),
        Eq => false,
    })
}

fn comparisons_on_every_trip(influence: &Influence) -> Vec<(IntCondition, Value, Value)> {
    let (flow, body) = (influence.flow, influence.body);
    let function = &flow.function;
    let dominators = std::iter::successors(body.last().copied(), |&block| flow.tree.parent(block));
    let decision = |block| match *flow.cfg.predecessors(block) {
        [from] if let Terminator::Branch(condition, [taken, other]) = &function.blocks[from].terminator => {
            (taken.target != other.target).then_some((*condition, taken.target == block))
        }
        _ => None,
    };
    let mut pending: Vec<_> = dominators.take_while(|&block| block != body[0]).filter_map(decision).collect();
    let mut comparisons = Vec::new();
    while let Some((condition, holds)) = pending.pop() {
        let Some(inst) = function.producer(condition) else { continue };
        let is = |value, bit: bool| function.as_constant(value) == Some(bit.into());
        match (inst.op, &inst.operands[..], holds) {
            (Op::Arith(Arith::And), &[a, b], true) | (Op::Arith(Arith::Or), &[a, b], false) => {
                pending.extend([(a, holds), (b, holds)]);
            }
            (Op::Arith(Arith::Xor), &[a, b], _) if is(b, true) => pending.push((a, !holds)),
            (Op::Select, &[a, b, c], _) if is(c, !holds) => pending.extend([(a, true), (b, holds)]),
            (Op::Select, &[a, b, c], _) if is(b, !holds) => pending.extend([(a, false), (c, holds)]),
            (Op::IntCompare(order), &[a, b], _) => {
                comparisons.push((if holds { order } else { order.negated() }, a, b))
            }
            (Op::FloatCompare(FloatCondition::Une), &[a, b], true)
            | (Op::FloatCompare(FloatCondition::Oeq), &[a, b], false) => {
                comparisons.push((IntCondition::Ne, a, b))
            }
            _ => {}
        }
    }
    comparisons
}

/// Whether a compare-and-swap has `found` something else than it last saw there. Then another one has succeeded.
fn retries(influence: &Influence, found: Value, expected: Value) -> bool {
    let function = &influence.flow.function;
    let (found, expected) = (bits_of(function, found), bits_of(function, expected));
    let Some(swap) = function.producer(found).filter(|inst| matches!(inst.op, Op::CompareSwap(..))) else {
        return false;
    };
    let is_fresh = |value: Value| {
        let reads_there = |inst: &InstData| {
            matches!(inst.op, Op::Load(_) | Op::CompareSwap(..)) && inst.operands[0] == swap.operands[0]
        };
        influence.moves(value) && function.producer(value).is_some_and(reads_there)
    };
    bits_of(function, swap.operands[1]) == expected
        && is_fresh(from_last_trip(influence, expected).map_or(expected, |value| bits_of(function, value)))
}

/// Whether a number grows with one that is drawn from a counter, which the loop only raises.
fn is_ticket(influence: &Influence, number: Value, updates: &[&InstData]) -> bool {
    let function = &influence.flow.function;
    let is_positive = |value| function.as_signed(value).is_some_and(|constant| constant > 0);
    let raises =
        |inst: &InstData| matches!(inst.op, Op::Atomic(AtomicOp::Add, ..)) && is_positive(inst.operands[1]);
    let Some(inst) = function.producer(from_last_trip(influence, number).unwrap_or(number)) else {
        return false;
    };
    let grows_with = |term: Value| function.producer(term).is_some() && is_ticket(influence, term, updates);
    match (inst.op, &inst.operands[..]) {
        (Op::Convert(Conversion::ZExt | Conversion::SExt), &[term]) => grows_with(term),
        (Op::Arith(Arith::Mul | Arith::Shl), &[term, factor]) => is_positive(factor) && grows_with(term),
        (Op::Arith(Arith::Add), &[term, fixed] | &[fixed, term]) if !influence.moves(fixed) => {
            grows_with(term)
        }
        _ => {
            let is_elsewhere =
                |other: &InstData| other.op.space().is_some() && other.operands[0] != inst.operands[0];
            raises(inst)
                && influence.moves(inst.results[0])
                && updates.iter().all(|other| raises(other) || is_elsewhere(other))
        }
    }
}

fn bits_of(function: &Function, value: Value) -> Value {
    let cast = function.producer(value).filter(|inst| inst.op == Op::Convert(Conversion::Bitcast));
    cast.map_or(value, |cast| bits_of(function, cast.operands[0]))
}

/// What the back edge hands to a parameter of the header.
fn from_last_trip(influence: &Influence, value: Value) -> Option<Value> {
    let (function, header) = (&influence.flow.function, influence.body[0]);
    let position = function.blocks[header].parameters.iter().position(|&parameter| parameter == value)?;
    Some(function.edges_between(*influence.body.last()?, header).next()?.arguments[position])
}
