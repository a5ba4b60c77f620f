//! The longest chain of dependent instructions in a loop, and the longest that one iteration hands to the next.

use cranelift_entity::SecondaryMap;

use super::{LoopCost, Pricing, lane_steps};
use crate::{Arith, Block, InstData, Op, Value};

/// When a value is ready, from the start of its loop's iteration.
#[derive(Clone, Copy, Default)]
pub struct Ready {
    header: Option<Block>,
    after: f32,
    /// The same, counting only paths from a vector that the loop carries.
    carried: Option<f32>,
}

impl Pricing<'_> {
    pub fn add_latencies(&self, block: Block, cost: &mut LoopCost, ready: &mut SecondaryMap<Value, Ready>) {
        let flow = self.estimator.flow;
        let (function, header) = (&flow.function, flow.loops.innermost(block));
        if header == Some(block) {
            let back_edges = function.edges_between(flow.cfg.predecessors(block)[1], block);
            for (&parameter, &next) in
                function.blocks[block].parameters.iter().zip(back_edges.flat_map(|edge| &edge.arguments))
            {
                // A counter runs ahead of the work that depends on it.
                let counts = function.producer(next).is_some_and(|inst| {
                    inst.op == Op::Arith(Arith::Add) && inst.operands.contains(&parameter)
                });
                ready[parameter] = Ready { header, after: 0.0, carried: (!counts).then_some(0.0) };
            }
        }
        let latest = |ready: &SecondaryMap<Value, Ready>, values: &[Value], latency: f32| {
            let inputs = || values.iter().map(|&value| ready[value]).filter(|input| input.header == header);
            let carried =
                inputs().filter_map(|input| input.carried).reduce(f32::max).map(|time| time + latency);
            Ready { header, after: inputs().map(|input| input.after).fold(0.0, f32::max) + latency, carried }
        };
        for inst in function.insts_in(block) {
            let done = latest(ready, &inst.operands, self.latency(inst));
            inst.results.iter().for_each(|&result| ready[result] = done);
            cost.chain = cost.chain.max(done.after);
        }
        let terminator = &function.blocks[block].terminator;
        for edge in terminator.edges() {
            for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
            {
                if Some(edge.target) == header {
                    cost.recurrence = cost.recurrence.max(ready[argument].carried.unwrap_or(0.0));
                } else if ready[argument].after >= ready[parameter].after {
                    ready[parameter] = ready[argument];
                }
            }
        }
    }

    fn latency(&self, inst: &InstData) -> f32 {
        let latencies = &self.estimator.target.prices.latencies;
        match inst.op {
            op if op.is_slow() => latencies.divide,
            Op::Load(_) if self.hints.shape(inst.operands[0]).is_vector() => latencies.gather,
            Op::Load(_) => latencies.load,
            Op::SubGroup(op, size) => latencies.cross_lane * lane_steps(op, size),
            Op::Arith(arith) if arith.is_float() => latencies.float,
            Op::Arith(Arith::Mul | Arith::SMulHi | Arith::UMulHi) | Op::FloatCompare(_) => latencies.multiply,
            _ => latencies.simple,
        }
    }
}
