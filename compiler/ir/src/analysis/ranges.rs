//! Bounds on 64-bit integers, which tell where 32 bits would do. A vector then needs half the registers.

use cranelift_entity::SecondaryMap;
use ferrocl_abi::facts::Facts;

use super::cfg::Cfg;
use crate::{Arith, Conversion, Function, InstData, Op, Scalar, Value};

/// The least and the greatest value, as signed numbers.
type Range = (i64, i64);

pub struct Ranges<'a> {
    function: &'a Function,
    known: SecondaryMap<Value, Option<Range>>,
}

impl<'a> Ranges<'a> {
    pub fn new(function: &'a Function, cfg: &Cfg, facts: &Facts) -> Self {
        let mut ranges = Self { function, known: SecondaryMap::new() };
        for inst in cfg.order.iter().flat_map(|&block| function.insts_in(block)) {
            if let [result] = inst.results[..]
                && function.type_of(result).scalar == Scalar::I64
            {
                ranges.known[result] = ranges.of_result(inst, facts);
            }
        }
        ranges
    }

    pub fn fits<T: TryFrom<i64>>(&self, value: Value) -> bool {
        self.of(value).is_some_and(|(least, most)| T::try_from(least).is_ok() && T::try_from(most).is_ok())
    }

    fn of(&self, value: Value) -> Option<Range> {
        let is_wide = self.function.type_of(value).scalar == Scalar::I64;
        self.function
            .as_signed(value)
            .filter(|_| is_wide)
            .map(|constant| (constant, constant))
            .or(self.known[value])
    }

    fn of_result(&self, inst: &InstData, facts: &Facts) -> Option<Range> {
        use Arith::*;
        let operand = |index: usize| self.of(inst.operands[index]);
        let natural = |index| operand(index).filter(|&(least, _)| least >= 0);
        let extremes = |apply: fn(i64, i64) -> Option<i64>| {
            let ((a, b), (c, d)) = (operand(0)?, operand(1)?);
            let corners = [apply(a, c)?, apply(a, d)?, apply(b, c)?, apply(b, d)?];
            Some((corners.into_iter().min()?, corners.into_iter().max()?))
        };
        let source_bits = || self.function.type_of(inst.operands[0]).scalar.bits();
        match inst.op {
            Op::Query(query, dim) => Some((0, (query.range(dim.into(), facts).end - 1).try_into().ok()?)),
            Op::Convert(Conversion::ZExt) => Some((0, (1 << source_bits()) - 1)),
            Op::Convert(Conversion::SExt) => {
                Some((-1 << (source_bits() - 1), (1 << (source_bits() - 1)) - 1))
            }
            Op::Arith(Add) => extremes(i64::checked_add),
            Op::Arith(Sub) => extremes(i64::checked_sub),
            Op::Arith(Mul) => extremes(i64::checked_mul),
            Op::Arith(Shl) => {
                extremes(|value, count| value.checked_mul((0..63).contains(&count).then(|| 1 << count)?))
            }
            Op::Arith(SMin) => extremes(|a, b| Some(a.min(b))),
            Op::Arith(SMax) => extremes(|a, b| Some(a.max(b))),
            Op::Arith(And | UMin) => {
                [natural(0), natural(1)].into_iter().flatten().map(|(_, most)| (0, most)).min()
            }
            Op::Arith(UDiv | URem | LShr) => natural(0).map(|(_, most)| (0, most)),
            Op::Arith(AShr) if operand(1).is_some_and(|(least, most)| least >= 32 && most < 64) => {
                Some((i32::MIN.into(), i32::MAX.into()))
            }
            Op::Select => operand(1).zip(operand(2)).map(|((a, b), (c, d))| (a.min(c), b.max(d))),
            _ => None,
        }
    }
}

/// A bound on an integer of at most 32 bits, taken as unsigned, and a power of two that divides it.
pub fn greatest_unsigned(function: &Function, value: Value) -> (u64, u64) {
    bound(function, value, 6)
}

fn bound(function: &Function, value: Value, depth: u32) -> (u64, u64) {
    use Arith::*;
    let scalar = function.type_of(value).scalar;
    let any = (scalar.truncate(u64::MAX), 1);
    if let Some(constant) = function.as_constant(value) {
        return (constant, 1 << constant.trailing_zeros().min(31));
    }
    let Some(inst) =
        function.producer(value).filter(|inst| depth > 0 && scalar.bits() <= 32 && inst.op.is_pure())
    else {
        return any;
    };
    let operand = |index: usize| bound(function, inst.operands[index], depth - 1);
    let constant = inst.operands.get(1).and_then(|&right| function.as_constant(right));
    let scaled = |factor: u64| {
        (
            operand(0).0.saturating_mul(factor),
            operand(0).1.saturating_mul(1 << factor.trailing_zeros().min(31)),
        )
    };
    let (most, multiple) = match (inst.op, constant) {
        (Op::Convert(Conversion::ZExt | Conversion::Trunc), _) => operand(0),
        (Op::Arith(And), _) => (operand(0).0.min(operand(1).0), operand(0).1.max(operand(1).1)),
        (Op::Arith(UMin), _) => (operand(0).0.min(operand(1).0), operand(0).1.min(operand(1).1)),
        (Op::Arith(Add), _) => (operand(0).0 + operand(1).0, operand(0).1.min(operand(1).1)),
        (Op::Arith(Or | Xor), _) => {
            ((operand(0).0.max(operand(1).0) + 1).next_power_of_two() - 1, operand(0).1.min(operand(1).1))
        }
        (Op::Arith(Mul), Some(factor)) => scaled(factor),
        (Op::Arith(Shl), Some(count)) => scaled(1 << (count % u64::from(scalar.bits()))),
        (Op::Arith(LShr), Some(count)) => (operand(0).0 >> (count % u64::from(scalar.bits())), 1),
        (Op::Arith(URem), Some(divisor @ 1..)) => (divisor - 1, 1),
        _ => any,
    };
    (most.min(any.0), multiple.min(1 << 31))
}
