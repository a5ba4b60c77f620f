//! Operations of sub-groups. The plan has made each register one sub-group, or several that run in lockstep.

use super::Vectorizer;
use crate::build::Builder;
use crate::{Arith, InstData, IntCondition, LaneOp, Op, Value, Values};

impl Vectorizer<'_, '_> {
    pub(super) fn lane_operation(&mut self, inst: &InstData, op: LaneOp, size: u32) -> Values {
        let operands = self.all_vectorized(&inst.operands);
        let is_vector = self.uniformity.shape(inst.results[0]).is_vector();
        let (b, gang) = (&mut *self.builder, self.gang);
        let in_register = |(register, &mask): (u32, &Value)| {
            let vectors: Values =
                operands.iter().map(|operand| operand.register(b, gang, register)).collect();
            if op == LaneOp::Shuffle && !is_vector {
                let lane = operands[1].row(b, register);
                let lane = b.binary_by(Arith::And, lane, (size - 1).into());
                return b.extract(vectors[0], lane);
            }
            let in_sub_group = |start| {
                let vectors: Values = vectors.iter().map(|&vector| b.slice(vector, start, size)).collect();
                let mask = b.slice(mask, start, size);
                let result = across_lanes(b, op, &vectors, mask);
                match (is_vector, b.lanes(result)) {
                    (true, 1) => b.splat(result, size),
                    (true, _) => result,
                    (false, _) => b.lane(result, 0),
                }
            };
            let results: Values = (0..gang.lanes).step_by(size as usize).map(in_sub_group).collect();
            b.concat(&results)
        };
        (0..).zip(&self.mask).map(in_register).collect()
    }
}

fn across_lanes(b: &mut Builder, op: LaneOp, operands: &[Value], mask: Value) -> Value {
    match op {
        LaneOp::Ballot => {
            let holds = b.binary(Arith::And, operands[0], mask);
            b.mask_bits(holds)
        }
        LaneOp::Shuffle => b.pure(Op::Permute, operands, b.type_of(operands[0])),
        LaneOp::Reduce(arith) => {
            let terms = b.select(mask, operands[0], operands[1]);
            reduce_clusters(b, arith, terms, operands[2])
        }
        LaneOp::Scan(arith) => {
            let terms = b.select(mask, operands[0], operands[1]);
            b.exclusive_scan(arith, terms, operands[1])
        }
        LaneOp::Barrier | LaneOp::Step => unreachable!("a barrier has no result"),
    }
}

fn reduce_clusters(b: &mut Builder, arith: Arith, terms: Value, cluster: Value) -> Value {
    let lanes = b.lanes(terms);
    (0..lanes.ilog2()).fold(terms, |totals, level| {
        let mut pick = |source: &dyn Fn(u32) -> u32| b.shuffle(totals, totals, (0..lanes).map(source));
        // Both lanes of a pair must get the same of two zeros.
        let (left, right) = match arith {
            Arith::FMin | Arith::FMax => {
                (pick(&|lane| lane & !(1 << level)), pick(&|lane| lane | 1 << level))
            }
            _ => (totals, pick(&|lane| lane ^ 1 << level)),
        };
        let (joined, is_within) =
            (b.binary(arith, left, right), b.compare_to(IntCondition::Ugt, cluster, 1 << level));
        b.select(is_within, joined, totals)
    })
}
