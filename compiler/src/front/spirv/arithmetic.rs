//! Arithmetic, comparisons and conversions.

use spirv::{Decoration, FPFastMathMode, Op};

use super::extended::rounding_suffix;
use super::types::{Form, Type};
use super::value::{Value, emit};
use super::{Id, Operands, Reader, Result};

fn instruction(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IAdd => "add",
        Op::ISub => "sub",
        Op::IMul => "mul",
        Op::UDiv => "udiv",
        Op::SDiv => "sdiv",
        Op::UMod => "urem",
        Op::SRem => "srem",
        Op::ShiftLeftLogical => "shl",
        Op::ShiftRightLogical => "lshr",
        Op::ShiftRightArithmetic => "ashr",
        Op::BitwiseAnd | Op::LogicalAnd => "and",
        Op::BitwiseOr | Op::LogicalOr => "or",
        Op::BitwiseXor => "xor",
        Op::FAdd => "fadd",
        Op::FSub => "fsub",
        Op::FMul => "fmul",
        Op::FDiv => "fdiv",
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => "icmp eq",
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => "icmp ne",
        Op::ULessThan => "icmp ult",
        Op::ULessThanEqual => "icmp ule",
        Op::UGreaterThan => "icmp ugt",
        Op::UGreaterThanEqual => "icmp uge",
        Op::SLessThan => "icmp slt",
        Op::SLessThanEqual => "icmp sle",
        Op::SGreaterThan => "icmp sgt",
        Op::SGreaterThanEqual => "icmp sge",
        Op::Ordered => "fcmp ord",
        Op::FOrdEqual => "fcmp oeq",
        Op::FOrdNotEqual | Op::LessOrGreater => "fcmp one",
        Op::FOrdLessThan => "fcmp olt",
        Op::FOrdLessThanEqual => "fcmp ole",
        Op::FOrdGreaterThan => "fcmp ogt",
        Op::FOrdGreaterThanEqual => "fcmp oge",
        Op::Unordered => "fcmp uno",
        Op::FUnordEqual => "fcmp ueq",
        Op::FUnordNotEqual => "fcmp une",
        Op::FUnordLessThan => "fcmp ult",
        Op::FUnordLessThanEqual => "fcmp ule",
        Op::FUnordGreaterThan => "fcmp ugt",
        Op::FUnordGreaterThanEqual => "fcmp uge",
        _ => return None,
    })
}

impl Reader<'_> {
    pub fn arithmetic(
        &mut self,
        op: Op,
        ty: &Type,
        id: Id,
        operands: &mut Operands,
    ) -> Result<Option<Value>> {
        if let Some(opcode) = instruction(op) {
            let [left, mut right] = self.several(operands)?;
            if matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic) {
                right = self.resize(&right, ty, false)?;
            }
            return self.binary(&format!("{opcode}{}", self.flags(op, id)), &left, &right).map(Some);
        }
        let mut built_in = |name, signs| {
            self.all(operands.rest()).and_then(|arguments| self.built_in(name, signs, &arguments, ty))
        };
        Ok(Some(match op {
            Op::BitCount => {
                let value = self.next(operands)?;
                let count = self.built_in("popcount", "u", std::slice::from_ref(&value), &value.ty)?;
                self.resize(&count, ty, false)?
            }
            Op::BitReverse => built_in("bit_reverse", "u")?,
            Op::FRem => self.several(operands).and_then(|[left, right]| self.float_remainder(left, right))?,
            Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract => {
                self.bit_field(op, ty, operands)?
            }
            Op::SNegate => {
                self.next(operands).and_then(|value| self.binary("sub", &Value::splat(ty, 0), &value))?
            }
            Op::Not | Op::LogicalNot => {
                self.next(operands).and_then(|value| self.binary("xor", &value, &Value::splat(ty, -1)))?
            }
            Op::FNegate => self.next(operands).and_then(|value| emit!(self, &value.ty, "fneg {value}"))?,
            Op::SMod | Op::FMod => self.modulo(op, ty, operands)?,
            Op::VectorTimesScalar => {
                let [vector, scalar] = self.several(operands)?;
                let factors = self.construct(ty, &vec![scalar; ty.lanes() as usize])?;
                self.binary("fmul", &vector, &factors)?
            }
            Op::Dot => self.float_dot(ty, operands)?,
            Op::SDot | Op::UDot | Op::SUDot | Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat => {
                self.integer_dot(op, ty, operands)?
            }
            Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
                self.two_halves(op, ty, operands)?
            }
            _ => return Ok(None),
        }))
    }

    /// What an operation may assume, in the words that Clang would give it.
    fn flags(&self, op: Op, id: Id) -> &'static str {
        let mode = FPFastMathMode::from_bits_truncate(
            self.notes.number(id, Decoration::FPFastMathMode).unwrap_or(0),
        );
        match op {
            Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical
                if self.notes.has(id, Decoration::NoSignedWrap) =>
            {
                " nsw"
            }
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv
                if self.unsafe_math || mode.contains(FPFastMathMode::FAST) =>
            {
                " reassoc arcp"
            }
            Op::FDiv if mode.contains(FPFastMathMode::ALLOW_RECIP) => " arcp",
            _ => "",
        }
    }

    fn bit_field(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let mut arguments = self.all(operands.rest())?;
        for number in arguments.iter_mut().rev().take(2) {
            *number = self.resize(number, &Type::integer(32), false)?;
        }
        let name = match op {
            Op::BitFieldInsert => "bitfield_insert",
            Op::BitFieldSExtract => "bitfield_extract_signed",
            _ => "bitfield_extract_unsigned",
        };
        self.built_in(name, "u", &arguments, ty)
    }

    /// LLVM can fold its own instruction, but only the built-in function can run.
    fn float_remainder(&mut self, dividend: Value, divisor: Value) -> Result<Value> {
        let ty = dividend.ty.clone();
        match self.is_folding() {
            true => self.binary("frem", &dividend, &divisor),
            false => self.built_in("fmod", "s", &[dividend, divisor], &ty),
        }
    }

    /// A remainder with the sign of the divisor.
    fn modulo(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let [dividend, divisor] = self.several(operands)?;
        let (rest, [less, differs, add]) = match op {
            Op::SMod => (self.binary("srem", &dividend, &divisor)?, ["icmp slt", "icmp ne", "add"]),
            _ => (self.float_remainder(dividend, divisor.clone())?, ["fcmp olt", "fcmp one", "fadd"]),
        };
        let zero = Value::new(ty, "zeroinitializer");
        let signs = [self.compare(less, &rest, &zero)?, self.compare(less, &divisor, &zero)?];
        let (opposed, is_left) =
            (self.binary("xor", &signs[0], &signs[1])?, self.compare(differs, &rest, &zero)?);
        let (moves, moved) = (self.binary("and", &opposed, &is_left)?, self.binary(add, &rest, &divisor)?);
        self.select(&moves, &moved, &rest)
    }

    fn float_dot(&mut self, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let [left, right] = self.several(operands)?;
        if left.ty.lanes() <= 4 {
            return self.built_in("dot", "s", &[left, right], ty);
        }
        let products = self.binary("fmul", &left, &right)?;
        self.intrinsic("vector.reduce.fadd", &[Value::new(ty, "zeroinitializer"), products], ty)
    }

    fn integer_dot(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let is_unsigned = matches!(op, Op::UDot | Op::UDotAccSat);
        let mut factor = |signed| {
            let given = self.next(operands)?;
            let vector = if given.ty.lanes() == 1 {
                self.cast("bitcast", &given, &Type::integer(8).by(4))?
            } else {
                given
            };
            self.resize(&vector, &ty.scalar().by(vector.ty.lanes()), signed)
        };
        let (left, right) = (factor(!is_unsigned)?, factor(matches!(op, Op::SDot | Op::SDotAccSat))?);
        let products = self.binary("mul", &left, &right)?;
        let sum = self.intrinsic("vector.reduce.add", &[products], ty)?;
        if matches!(op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(sum);
        }
        let earlier = self.next(operands)?;
        self.built_in("add_sat", if is_unsigned { "u" } else { "s" }, &[sum, earlier], ty)
    }

    fn two_halves(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Value> {
        let [left, right] = self.several(operands)?;
        let half = left.ty.clone();
        let (low, high) = match op {
            Op::IAddCarry | Op::ISubBorrow => {
                let low = self.binary(if op == Op::IAddCarry { "add" } else { "sub" }, &left, &right)?;
                let wraps =
                    self.compare(if op == Op::IAddCarry { "icmp ult" } else { "icmp ugt" }, &low, &left)?;
                (low, self.cast("zext", &wraps, &half)?)
            }
            _ => {
                let signs = if op == Op::SMulExtended { "s" } else { "u" };
                (self.binary("mul", &left, &right)?, self.built_in("mul_hi", signs, &[left, right], &half)?)
            }
        };
        self.construct(ty, &[low, high])
    }

    pub fn relation(&mut self, op: Op, ty: &Type, operands: &mut Operands) -> Result<Option<Value>> {
        if let Some(opcode) = comparison(op) {
            let [left, right] = self.several(operands)?;
            return self.compare(opcode, &left, &right).map(Some);
        }
        let mut is_in = |classes: i32| {
            self.next(operands)
                .and_then(|value| self.intrinsic("is.fpclass", &[value, Value::int(classes)], ty))
        };
        Ok(Some(match op {
            Op::IsNan => is_in(0x3)?,
            Op::IsInf => is_in(0x204)?,
            Op::IsFinite => is_in(0x1f8)?,
            Op::IsNormal => is_in(0x108)?,
            Op::SignBitSet => {
                let value = self.next(operands)?;
                let bits = self.cast("bitcast", &value, &value.ty.integers(value.ty.bits()?))?;
                self.compare("icmp slt", &bits, &Value::splat(&bits.ty, 0))?
            }
            Op::Any => {
                self.next(operands).and_then(|value| self.intrinsic("vector.reduce.or", &[value], ty))?
            }
            Op::All => {
                self.next(operands).and_then(|value| self.intrinsic("vector.reduce.and", &[value], ty))?
            }
            Op::Select => {
                self.several(operands).and_then(|[condition, yes, no]| self.select(&condition, &yes, &no))?
            }
            _ => return Ok(None),
        }))
    }

    pub fn conversion(
        &mut self,
        op: Op,
        ty: &Type,
        id: Id,
        operands: &mut Operands,
    ) -> Result<Option<Value>> {
        // LLVM's instruction unless only the width changes, then whether the source and the result are signed.
        let (opcode, from_signed, to_signed) = match op {
            Op::ConvertFToU => (Some("fptoui"), true, false),
            Op::ConvertFToS => (Some("fptosi"), true, true),
            Op::ConvertUToF => (Some("uitofp"), false, true),
            Op::ConvertSToF => (Some("sitofp"), true, true),
            Op::UConvert => (None, false, false),
            Op::SConvert | Op::FConvert => (None, true, true),
            Op::SatConvertSToU => (None, true, false),
            Op::SatConvertUToS => (None, false, true),
            _ => return Ok(None),
        };
        let value = self.next(operands)?;
        let is_asked = matches!(op, Op::SatConvertSToU | Op::SatConvertUToS)
            || self.notes.has(id, Decoration::SaturatedConversion);
        let saturation = if is_asked && matches!(ty.scalar().form, Form::Integer(_)) { "_sat" } else { "" };
        let rounding = self
            .notes
            .find(id, Decoration::FPRoundingMode)
            .map_or(Ok(""), |mut mode| rounding_suffix(&mut mode))?;
        match (saturation, rounding, opcode) {
            ("", "", Some(opcode)) => self.cast(opcode, &value, ty),
            ("", "", None) => self.resize(&value, ty, from_signed),
            _ => {
                let name =
                    format!("convert_{}{saturation}{rounding}", ty.name(to_signed).unwrap_or_default());
                self.built_in(&name, if from_signed { "s" } else { "u" }, &[value], ty)
            }
        }
        .map(Some)
    }
}
