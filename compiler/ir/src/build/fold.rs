//! Constant folding and algebra on one operation, whose literal operand stands last if it commutes.
//!
//! Constant terms move outward, so that neighbouring addresses share all but a displacement.

use smallvec::SmallVec;

use super::Builder;
use crate::eval::evaluate;
use crate::{Arith, Conversion, Definition, IntCondition, Op, Scalar, Type, Value};

impl Builder {
    pub(super) fn fold(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        if let Some(constant) = self.fold_constants(op, operands, ty) {
            return Some(constant);
        }
        match (op, operands) {
            (Op::Arith(arith), &[left, right]) if !arith.is_float() => self.fold_binary(arith, left, right),
            (Op::Convert(conversion), &[value]) => self.fold_conversion(conversion, value, ty),
            (Op::Select, &[condition, if_true, if_false]) => self.fold_select(condition, if_true, if_false),
            (Op::IntCompare(condition @ (IntCondition::Eq | IntCondition::Ne)), &[left, right]) => {
                (left == right).then(|| self.int(ty, (condition == IntCondition::Eq).into()))
            }
            (Op::PtrAdd, &[pointer, bytes]) => self.fold_pointer_sum(pointer, bytes),
            (Op::Splat, &[value]) if self.is_undefined(value) => Some(self.function.undefined(ty)),
            (Op::Splat, &[value]) => {
                self.function.as_constant(value).map(|bits| self.function.constant(ty, bits))
            }
            (Op::Extract, &[vector, lane]) => self.fold_extract(vector, lane),
            (Op::Shuffle, &[left, right, pattern]) => self.fold_shuffle(left, right, pattern, ty),
            _ => None,
        }
    }

    fn fold_constants(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        if !operands.iter().all(|&value| self.function.is_literal(value)) {
            return None;
        }
        let columns: SmallVec<[_; 3]> =
            operands.iter().map(|&value| self.function.as_lanes(value)).collect::<Option<_>>()?;
        let from = self.type_of(*operands.first()?);
        if op == Op::Convert(Conversion::Bitcast) && from.scalar == Scalar::I1 && !ty.is_vector() {
            let bits = columns[0].iter().rev().fold(0, |bits, lane| bits << 1 | lane);
            return Some(self.function.constant(ty, bits));
        }
        if columns.iter().any(|column| column.len() != ty.lanes as usize) {
            return None;
        }
        let lane = |lane: usize| {
            let bits: SmallVec<[_; 3]> = columns.iter().map(|column| column[lane]).collect();
            evaluate(op, from.scalar, ty.scalar, &bits)
        };
        let lanes: Vec<_> = (0..ty.lanes as usize).map(lane).collect::<Option<_>>()?;
        Some(self.function.constant_lanes(ty.scalar, lanes))
    }

    fn is_undefined(&self, value: Value) -> bool {
        *self.function.definition(value) == Definition::Undefined
    }

    /// The operands of the operation that gives a value, if it is this one.
    pub fn operands_of<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        self.function.producer(value).filter(|inst| inst.op == op)?.operands[..].try_into().ok()
    }

    /// `(x, c)` if the value is `x op c`.
    pub fn by_constant(&self, op: Op, value: Value) -> Option<(Value, i64)> {
        let [left, right] = self.operands_of(op, value)?;
        Some((left, self.function.as_signed(right)?))
    }

    fn fold_binary(&mut self, arith: Arith, left: Value, right: Value) -> Option<Value> {
        if let Some(constant) = self.function.as_signed(right) {
            return self.fold_by_constant(arith, left, constant);
        }
        match arith {
            Arith::And | Arith::Or if left == right => return Some(left),
            Arith::Sub | Arith::Xor if left == right => return Some(self.int_like(left, 0)),
            Arith::Add | Arith::Sub if !self.type_of(left).is_vector() => {}
            _ => return None,
        }
        let [(left, a), (right, b)] =
            [left, right].map(|term| self.by_constant(Op::Arith(Arith::Add), term).unwrap_or((term, 0)));
        (a != 0 || b != 0).then(|| {
            let rest = self.binary(arith, left, right);
            self.offset(rest, if arith == Arith::Add { a.wrapping_add(b) } else { a.wrapping_sub(b) })
        })
    }

    fn fold_by_constant(&mut self, arith: Arith, value: Value, constant: i64) -> Option<Value> {
        use Arith::*;
        let ty = self.type_of(value);
        let inner = |arith| self.by_constant(Op::Arith(arith), value);
        match (arith, constant) {
            (Add | Or | Xor | Shl | LShr | AShr, 0) | (Mul | UDiv | SDiv, 1) => Some(value),
            (And | Mul, 0) | (Or, -1) => Some(self.int(ty, constant)),
            (Sub, _) => Some(self.offset(value, constant.wrapping_neg())),
            (And, _) if constant | low_bits(self.trailing_zeros(value)) == -1 => Some(value),
            // Shifting a field all the way down shows when it is the same along a row.
            (And, 2..) if constant % 2 == 0 && !ty.is_vector() => {
                let zeros = i64::from(constant.trailing_zeros());
                let (rest, count) = inner(LShr)
                    .filter(|&(_, count)| (0..i64::from(ty.scalar.bits()) - zeros).contains(&count))?;
                let field = self.binary_by(LShr, rest, count + zeros);
                let field = self.binary_by(And, field, constant >> zeros);
                Some(self.binary_by(Shl, field, zeros))
            }
            (Add, _) => inner(Add).map(|(rest, term)| self.offset(rest, term.wrapping_add(constant))),
            (Xor, _) => inner(Xor).map(|(rest, bits)| self.binary_by(Xor, rest, bits ^ constant)),
            (Shl, _) => self.fold_scaling(arith, value, constant, 1 << (constant as u32 % ty.scalar.bits())),
            (Mul, _) => self.fold_scaling(arith, value, constant, constant),
            _ => None,
        }
    }

    /// `value arith constant`, which multiplies by `factor`.
    fn fold_scaling(&mut self, arith: Arith, value: Value, constant: i64, factor: i64) -> Option<Value> {
        let ty = self.type_of(value);
        if ty.is_vector() {
            return None;
        }
        if let Some((rest, term)) = self.by_constant(Op::Arith(Arith::Add), value) {
            let scaled = self.binary_by(arith, rest, constant);
            return Some(self.offset(scaled, term.wrapping_mul(factor)));
        }
        // A mask is idle if it only clears bits that the product loses.
        let (rest, mask) = self.by_constant(Op::Arith(Arith::And), value)?;
        let kept = low_bits(ty.scalar.bits() - factor.trailing_zeros());
        (mask & kept == kept).then(|| self.binary_by(arith, rest, constant))
    }

    /// How many of a value's lowest bits are plainly zero.
    fn trailing_zeros(&self, value: Value) -> u32 {
        let by = |arith| self.by_constant(Op::Arith(arith), value).map(|(_, constant)| constant);
        let shifted = by(Arith::Shl).map(|count| count as u32 % self.type_of(value).scalar.bits());
        shifted.or(by(Arith::Mul).map(i64::trailing_zeros)).unwrap_or(0)
    }

    fn fold_conversion(&mut self, conversion: Conversion, value: Value, to: Type) -> Option<Value> {
        use Conversion::*;
        if self.type_of(value) == to {
            return Some(value);
        }
        let inst = self.function.producer(value)?;
        let (Op::Convert(inner), &[source]) = (inst.op, &inst.operands[..]) else { return None };
        let from = self.type_of(source);
        let direct = match (inner, conversion) {
            (ZExt | SExt, Trunc) if from.scalar.bits() > to.scalar.bits() => Trunc,
            (ZExt | SExt, Trunc) | (ZExt, ZExt | SExt) | (SExt, SExt) | (Trunc, Trunc) => inner,
            (Bitcast, Bitcast) if from == to => inner,
            _ => return None,
        };
        Some(self.pure(Op::Convert(direct), &[source], to))
    }

    fn fold_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Value> {
        match self.function.as_constant(condition) {
            Some(bit) => Some(if bit == 1 { if_true } else { if_false }),
            None if if_true == if_false || self.is_undefined(if_false) => Some(if_true),
            None => self.is_undefined(if_true).then_some(if_false),
        }
    }

    fn fold_pointer_sum(&mut self, pointer: Value, bytes: Value) -> Option<Value> {
        let constant = self.function.as_signed(bytes)?;
        if constant == 0 {
            return Some(pointer);
        }
        let (base, earlier) = self.by_constant(Op::PtrAdd, pointer)?;
        Some(self.offset(base, earlier.wrapping_add(constant)))
    }

    fn fold_extract(&mut self, vector: Value, lane: Value) -> Option<Value> {
        if let Some([value]) = self.operands_of(Op::Splat, vector) {
            return Some(value);
        }
        // A lane's offset is half the size of its address.
        if let Some([roots, offsets]) = self.operands_of(Op::Index, vector) {
            let [root] = self.operands_of(Op::Splat, roots)?;
            let offset = self.extract(offsets, lane);
            return Some(self.pure(Op::Index, &[root, offset], Scalar::Ptr));
        }
        // Code that never runs may ask for the first lane of an empty mask.
        let bits = *self.function.as_lanes(vector)?.get(self.function.as_constant(lane)? as usize)?;
        Some(self.function.constant(self.type_of(vector).scalar, bits))
    }

    fn fold_shuffle(&mut self, left: Value, right: Value, pattern: Value, ty: Type) -> Option<Value> {
        let positions = self.function.as_lanes(pattern)?;
        if positions.iter().copied().eq(0..self.lanes(left).into()) {
            return Some(left);
        }
        if let Some([value]) = self.operands_of(Op::Splat, left).filter(|_| left == right) {
            return Some(self.splat(value, ty.lanes));
        }
        let joined = [self.function.as_lanes(left)?, self.function.as_lanes(right)?].concat();
        Some(self.function.constant_lanes(ty.scalar, positions.iter().map(|&at| joined[at as usize])))
    }
}

fn low_bits(count: u32) -> i64 {
    !(-1i64).unbounded_shl(count)
}
