//! Shapes that follow from where rows start.
//!
//! A row's local ids start at a multiple of its width, so they differ only in their lowest bits. That
//! keeps `lid & 31` affine and makes `lid >> 5` uniform along the row, with nothing to check.

use super::shape::{Operation, Shape, Stride};
use crate::{Arith, Conversion, Op};

impl Operation<'_> {
    /// The shape of the result, if the lanes of one operand differ in a field of bits that it leaves whole.
    pub fn aligned(&self, zeros: &[u32]) -> Option<Shape> {
        use Arith::*;
        let moving = self.operands.iter().position(|shape| shape.along != Stride::SAME)?;
        let step = self.operands[moving].along.step().filter(|&step| step > 0 && step.count_ones() == 1)?;
        let (low, high) = (step.ilog2(), step.ilog2() + self.width.ilog2());
        let bits = self.function.type_of(self.inst.operands[moving]).scalar.bits();
        let others_stay = self.operands[moving + 1..].iter().all(|shape| shape.along == Stride::SAME);
        if !others_stay || zeros[moving] < high || high >= bits.min(31) {
            return None;
        }
        let field = (1 << high) - (1 << low);
        let along = match (self.inst.op, self.constant().filter(|_| moving == 0)) {
            _ if self.function.type_of(self.inst.results[0]).scalar.bits() < bits => return None,
            (Op::Convert(Conversion::ZExt | Conversion::SExt), _) => step,
            (Op::Arith(Or | Xor), _) if zeros[1 - moving] >= high => step,
            (Op::Arith(And), Some(mask)) if mask & field == field => step,
            (Op::Arith(And), Some(mask)) if mask & field == 0 => 0,
            (Op::Arith(LShr | AShr), Some(count)) if (high.into()..bits.into()).contains(&count) => 0,
            (Op::Arith(LShr | AShr), Some(count)) if (0..=low.into()).contains(&count) => step >> count,
            (Op::Arith(UDiv), Some(divisor @ 1..)) if divisor.trailing_zeros() >= high => 0,
            (Op::Arith(URem), Some(divisor @ 1..)) if divisor.trailing_zeros() >= high => step,
            _ => return None,
        };
        let is_alike = self.operands.iter().all(|shape| shape.across == Stride::SAME);
        Some(Shape::new(Stride::Step(along), if is_alike { Stride::SAME } else { Stride::Varying }))
    }
}
