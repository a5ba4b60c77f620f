//! Operations of sub-groups. The plan has made each register one sub-group.

use super::Vectorizer;
use crate::build::Builder;
use crate::{Arith, InstData, IntCondition, LaneOp, Op, Value, Values};

impl Vectorizer<'_, '_> {
    pub(super) fn lane_operation(&mut self, inst: &InstData, op: LaneOp) -> Values {
        let operands = self.spreads(&inst.operands);
        let is_vector = self.uniformity.shape(inst.results[0]).is_vector();
        let (b, gang) = (&mut *self.builder, self.gang);
        let in_register = |(register, &mask): (u32, &Value)| {
            let vectors: Values =
                operands.iter().map(|operand| operand.register(b, gang, register)).collect();
            let result = match op {
                LaneOp::Ballot => {
                    let holds = b.binary(Arith::And, vectors[0], mask);
                    b.mask_bits(holds)
                }
                LaneOp::Shuffle if is_vector => b.pure(Op::Permute, &vectors, b.type_of(vectors[0])),
                LaneOp::Shuffle => {
                    let lane = operands[1].row(b, register);
                    let lane = b.binary_by(Arith::And, lane, (gang.lanes - 1).into());
                    b.extract(vectors[0], lane)
                }
                LaneOp::Reduce(arith) => {
                    let terms = b.select(mask, vectors[0], vectors[1]);
                    reduce_clusters(b, arith, terms, vectors[2])
                }
                LaneOp::Scan(arith) => {
                    let terms = b.select(mask, vectors[0], vectors[1]);
                    b.exclusive_scan(arith, terms, vectors[1])
                }
                LaneOp::Barrier => unreachable!("a barrier has no result"),
            };
            match (is_vector, b.lanes(result)) {
                (true, 1) => b.splat(result, gang.lanes),
                (true, _) => result,
                (false, _) => b.lane(result, 0),
            }
        };
        (0..).zip(&self.mask).map(in_register).collect()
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
