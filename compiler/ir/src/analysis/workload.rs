//! A guess at the instructions that a kernel runs, in terms of the arguments up to which its loops count.

use std::collections::BTreeMap;

use ferrocl_abi::code::{Count, Workload};
use smallvec::{SmallVec, smallvec};

use super::duration::{certain_exits, most_trips};
use crate::transform::canonical::Canonical;
use crate::{Arith, Block, Function, Op, Value};

/// An exit's condition is followed through no more instructions.
const MOST_DEPTH: u32 = 4;

/// A loop that counts neither to a constant nor to an argument is taken to run once, and so is a call.
pub fn workload(flow: &Canonical) -> Workload {
    let trips_of = |&header: &Block| (header, most_trips(flow, header).ok_or_else(|| count_of(flow, header)));
    let trips: BTreeMap<_, _> = flow.loops.headers.iter().map(trips_of).collect();
    let mut terms = BTreeMap::<Vec<Count>, u64>::new();
    for &block in &flow.cfg.order {
        let around = || flow.loops.around(block).map(|header| trips[&header]);
        let steps =
            around().flatten().fold(flow.function.blocks[block].insts.len() as u64, u64::saturating_mul);
        let sum = terms.entry(around().filter_map(|trips| trips.err()?).collect()).or_default();
        *sum = sum.saturating_add(steps);
    }
    Workload(terms.into_iter().collect())
}

fn count_of(flow: &Canonical, header: Block) -> Option<Count> {
    let function = &flow.function;
    let &[_, latch] = flow.cfg.predecessors(header) else { return None };
    let step_of = |counter: Value| {
        let position = function.blocks[header].parameters.iter().position(|&it| it == counter)?;
        let next = function.producer(function.edges_between(latch, header).next()?.arguments[position])?;
        let is_sum = next.op == Op::Arith(Arith::Add) && next.operands[0] == counter;
        u32::try_from(function.as_signed(*next.operands.get(1).filter(|_| is_sum)?)?).ok()?.try_into().ok()
    };
    let argument_of = |value: Value| match function.producer(value)?.op {
        Op::Argument(offset) if function.type_of(value).scalar.bits() >= 32 => Some(offset),
        _ => None,
    };
    certain_exits(flow, header).into_iter().find_map(|(condition, _)| {
        let terms = terms_of(function, condition, MOST_DEPTH);
        let step = terms.iter().copied().find_map(step_of)?;
        let &[argument] = &terms.into_iter().filter_map(argument_of).collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Count { argument, step })
    })
}

/// The values that a comparison adds up, whatever their width.
fn terms_of(function: &Function, value: Value, depth: u32) -> SmallVec<[Value; 4]> {
    let is_sum = |op| {
        matches!(op, Op::IntCompare(_) | Op::Convert(_) | Op::Arith(Arith::Add | Arith::SMax | Arith::UMax))
    };
    match function.producer(value).filter(|inst| depth > 0 && is_sum(inst.op)) {
        Some(inst) => inst.operands.iter().flat_map(|&term| terms_of(function, term, depth - 1)).collect(),
        None => smallvec![value],
    }
}
