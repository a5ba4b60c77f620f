//! A bound on the instructions that a function runs, where constants alone give one.

use rustc_hash::FxHashMap;

use crate::eval::evaluate;
use crate::transform::canonical::Canonical;
use crate::{Block, FunctionId, Op, Terminator, Value};

/// A loop is followed for no more trips, and its exit's condition through no more instructions.
const MOST_TRIPS: u64 = 1024;
const MOST_DEPTH: u32 = 6;

/// `of_callee` gives the bound of another function.
pub fn most_steps(flow: &Canonical, of_callee: impl Fn(FunctionId) -> Option<u64>) -> Option<u64> {
    let mut trips = FxHashMap::default();
    for &header in &flow.loops.headers {
        trips.insert(header, most_trips(flow, header)?);
    }
    flow.cfg.order.iter().try_fold(0u64, |total, &block| {
        let once = flow.function.insts_in(block).try_fold(1u64, |steps, inst| match inst.op {
            Op::Call(callee) => steps.checked_add(of_callee(callee)?),
            Op::Printf => None,
            _ => steps.checked_add(1),
        })?;
        total.checked_add(
            flow.loops.around(block).try_fold(once, |steps, header| steps.checked_mul(trips[&header]))?,
        )
    })
}

/// The conditions of the exits that each trip comes to, with the value that leaves. The last comes first.
pub(super) fn certain_exits(flow: &Canonical, header: Block) -> Vec<(Value, u64)> {
    let (function, latch) = (&flow.function, flow.cfg.predecessors(header).get(1).copied());
    let exit = |block: Block| match &function.blocks[block].terminator {
        Terminator::Branch(condition, edges) if flow.loops.innermost(block) == Some(header) => {
            let leaving = edges.iter().position(|edge| !flow.loops.contains(header, edge.target))?;
            Some((*condition, u64::from(leaving == 0)))
        }
        _ => None,
    };
    let is_inside = |&block: &Block| flow.loops.contains(header, block);
    std::iter::successors(latch, |&block| flow.tree.parent(block))
        .take_while(is_inside)
        .filter_map(exit)
        .collect()
}

/// Runs the loop's counters until a certain exit is taken.
pub(super) fn most_trips(flow: &Canonical, header: Block) -> Option<u64> {
    let (function, exits) = (&flow.function, certain_exits(flow, header));
    let &[preheader, latch] = flow.cfg.predecessors(header) else { return None };
    let along = |from: Block, counters: &[(Value, u64)]| -> Vec<_> {
        let arguments = function.edges_between(from, header).flat_map(|edge| &edge.arguments);
        let pairs = function.blocks[header].parameters.iter().zip(arguments);
        pairs
            .filter_map(|(&parameter, &argument)| {
                Some((parameter, value_of(flow, argument, counters, MOST_DEPTH)?))
            })
            .collect()
    };
    let mut counters = along(preheader, &[]);
    for trip in 1..=MOST_TRIPS {
        let mut outcomes = exits.iter().filter_map(|&(condition, leaving)| {
            Some(value_of(flow, condition, &counters, MOST_DEPTH)? == leaving)
        });
        if outcomes.next()? || outcomes.any(|leaves| leaves) {
            return Some(trip);
        }
        counters = along(latch, &counters);
    }
    None
}

fn value_of(flow: &Canonical, value: Value, counters: &[(Value, u64)], depth: u32) -> Option<u64> {
    let function = &flow.function;
    let Some(inst) = function.producer(value).filter(|_| depth > 0) else {
        let counter = counters.iter().find(|&&(counter, _)| counter == value);
        return counter.map(|&(_, bits)| bits).or(function.as_constant(value));
    };
    let operand = |&operand: &Value| value_of(flow, operand, counters, depth - 1);
    let operands = inst.operands.iter().map(operand).collect::<Option<smallvec::SmallVec<[_; 3]>>>()?;
    evaluate(
        inst.op,
        function.type_of(*inst.operands.first()?).scalar,
        function.type_of(value).scalar,
        &operands,
    )
}
