//! Tests, before a gang does anything, whether its values have the shapes that were assumed.
//!
//! Each assumption is about an operation that is monotonic in affine operands. So it holds throughout
//! the gang if it holds at the corners and no operand wraps between them, which is a few scalar tests
//! however large the gang is.

use super::{Vectorized, Vectorizer};
use crate::build::Builder;
use crate::spmd::shape::{Operation, Shape, Stride};
use crate::{Arith, IntCondition, Op, Scalar, Value, Values};

/// A row and a lane.
type Corner = (u32, u32);

impl Vectorizer<'_, '_> {
    pub fn check_assumptions(&mut self) -> Value {
        let mut holds = self.builder.int(Scalar::I1, 1);
        for &(value, _) in &self.uniformity.assumptions {
            self.compute_early(value);
            let inst = self.flow.function.producer(value).expect("assumptions are about results");
            let (operands, assumed) = (self.all_vectorized(&inst.operands), self.vectorized(value));
            let agrees = self.agrees_at_corners(inst.op, &operands, &assumed);
            holds = self.builder.binary(Arith::And, holds, agrees);
        }
        holds
    }

    /// Whether a condition holds in every active lane.
    pub(super) fn unanimous(&mut self, condition: Value) -> Value {
        let (function, gang, value) = (&self.flow.function, self.gang, self.vectorized(condition));
        if value.shape.is_uniform() {
            return value.parts[0];
        }
        if let Some(inst) = function.producer(condition) {
            let operands = self.all_vectorized(&inst.operands);
            let shapes: Vec<_> = operands.iter().map(|operand| operand.shape).collect();
            let operation =
                Operation { function, inst, operands: &shapes, width: gang.width, rows: gang.rows };
            if operation.is_slow_comparison() && operation.spans_little() {
                let first = Vectorized::uniform(self.pure(inst, Shape::UNIFORM)[0]);
                let agrees = self.agrees_at_corners(inst.op, &operands, &first);
                return self.builder.binary(Arith::And, first.parts[0], agrees);
            }
        }
        let b = &mut *self.builder;
        let dissent = |(register, &mask): (u32, &Value)| {
            let holds = value.register(b, gang, register);
            let fails = b.not(holds);
            b.binary(Arith::And, mask, fails)
        };
        let dissent: Values = (0..).zip(&self.mask).map(dissent).collect();
        let dissent = b.combine(Arith::Or, &dissent);
        let any = b.any(dissent);
        b.not(any)
    }

    fn agrees_at_corners(&mut self, op: Op, operands: &[Vectorized], assumed: &Vectorized) -> Value {
        let (last_row, last_lane) = (self.gang.rows - 1, self.gang.width - 1);
        let pairs: Vec<[Corner; 2]> = match assumed.shape.across {
            Stride::Varying => (0..=last_row).map(|row| [(row, 0), (row, last_lane)]).collect(),
            _ => [(0, last_lane), (last_row, 0), (last_row, last_lane)].map(|far| [(0, 0), far]).into(),
        };
        let tests: Values =
            pairs.into_iter().map(|pair| agrees_between(self.builder, op, operands, assumed, pair)).collect();
        self.builder.combine(Arith::And, &tests)
    }

    /// Builds a value that depends on nothing but ids and arguments, ahead of its block.
    fn compute_early(&mut self, value: Value) {
        if let Some(inst) = self.flow.function.producer(value).filter(|_| self.values[value].is_none()) {
            inst.operands.iter().for_each(|&operand| self.compute_early(operand));
            self.inst(inst);
        }
    }
}

/// The assumed value is right at the first corner, where it was computed.
fn agrees_between(
    b: &mut Builder,
    op: Op,
    operands: &[Vectorized],
    assumed: &Vectorized,
    corners: [Corner; 2],
) -> Value {
    let at = |b: &mut Builder, value: &Vectorized, (row, lane): Corner| {
        let first = value.row(b, row);
        match value.shape.along {
            Stride::Step(step) if step != 0 => b.offset(first, step * i64::from(lane)),
            _ => first,
        }
    };
    let [near, far] =
        corners.map(|corner| operands.iter().map(|operand| at(b, operand, corner)).collect::<Values>());
    let mut tests = Values::new();
    for (&near, &far) in near.iter().zip(&far).filter(|_| op != Op::Select) {
        let changed = b.binary(Arith::Xor, near, far);
        tests.push(b.compare_to(IntCondition::Sge, changed, 0));
    }
    if let Op::IntCompare(IntCondition::Eq | IntCondition::Ne) = op {
        // Equality is not monotonic, but the two orders that make it up are.
        for order in [IntCondition::Slt, IntCondition::Sgt] {
            let (near, far) = (b.compare(order, near[0], near[1]), b.compare(order, far[0], far[1]));
            tests.push(b.compare(IntCondition::Eq, near, far));
        }
    } else {
        let expected = at(b, assumed, corners[1]);
        let actual = b.pure(op, &far, b.type_of(expected));
        tests.push(b.compare(IntCondition::Eq, actual, expected));
    }
    b.combine(Arith::And, &tests)
}
