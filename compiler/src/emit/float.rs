//! Floating-point arithmetic and conversions. An operand of 16 bits is a half.

use ferrocl_ir::{Arith, Conversion, FloatCondition};
use llvm_sys::LLVMIntPredicate::{LLVMIntSGT, LLVMIntSLT};
use llvm_sys::LLVMOpcode::*;
use llvm_sys::LLVMRealPredicate::*;

use super::Emitter;
use super::function::Values;
use crate::arch;
use crate::llvm::Value;

const HALF_SIGN: u64 = 0x8000;
const HALF_INFINITY: u64 = 0x7c00;
const HALF_LEAST_NORMAL: u64 = 0x400;
/// How many more bits of fraction a float has than a half.
const HALF_SHIFT: u64 = 13;
/// What a float's exponent field has more than a half's.
const HALF_REBIAS: u64 = (127 - 15) << 23;

fn float_bits(number: f32) -> u64 {
    number.to_bits().into()
}

/// Whether this is a constant that has no zero, which alone shows the order of a minimum's operands.
fn may_swap(operand: Value) -> bool {
    let lane = |lane| operand.member(lane).unwrap_or(operand);
    let is_nonzero = |lane: Value| lane.words().is_some_and(|words| words[0] << (65 - lane.ty().bits()) != 0);
    operand.is_known() && (0..operand.ty().lanes()).map(lane).all(is_nonzero)
}

impl<'c> Emitter<'c> {
    pub fn float_arith(&self, arith: Arith, operands: &[Value<'c>]) -> Value<'c> {
        if operands[0].ty().bits() == 16 {
            return self.half_arith(arith, operands);
        }
        let plain = |opcode| self.binary(opcode, operands[0], operands[1]);
        let intrinsic = |name| self.overloaded(name, operands);
        match arith {
            Arith::FAdd => plain(LLVMFAdd),
            Arith::FSub => plain(LLVMFSub),
            Arith::FMul => plain(LLVMFMul),
            Arith::FDiv => plain(LLVMFDiv),
            Arith::FNeg => self.negate_float(operands[0]),
            Arith::FMin | Arith::FMax => {
                // The first choice is one instruction, and is all that is left if `b` is a constant.
                let [a, b] = if may_swap(operands[0]) { [1, 0] } else { [0, 1] }.map(|at| operands[at]);
                let beats = if arith == Arith::FMin { LLVMRealOLT } else { LLVMRealOGT };
                let best = self.select(self.compare_floats(beats, a, b), a, b);
                // LLVM would join the two choices, and lose that instruction.
                let best =
                    if b.is_known() { best } else { self.overloaded("llvm.arithmetic.fence", &[best]) };
                self.select(self.compare_floats(LLVMRealUNO, b, b), a, best)
            }
            Arith::Fma => intrinsic("llvm.fma"),
            Arith::CopySign => intrinsic("llvm.copysign"),
            Arith::FAbs => intrinsic("llvm.fabs"),
            Arith::Sqrt => intrinsic("llvm.sqrt"),
            Arith::Floor => intrinsic("llvm.floor"),
            Arith::Ceil => intrinsic("llvm.ceil"),
            Arith::FTrunc => intrinsic("llvm.trunc"),
            Arith::Rint => intrinsic("llvm.roundeven"),
            _ => unreachable!("`{arith}` is an integer operation"),
        }
    }

    /// A float has so many more bits than a half that rounding twice is harmless; for `fma`, a double has.
    fn half_arith(&self, arith: Arith, operands: &[Value<'c>]) -> Value<'c> {
        let magnitude = || self.binary_with(LLVMAnd, operands[0], !HALF_SIGN);
        let widen =
            |bits| operands.iter().map(|&operand| self.resize_float(operand, bits)).collect::<Values>();
        match arith {
            Arith::FNeg => self.binary_with(LLVMXor, operands[0], HALF_SIGN),
            Arith::FAbs => magnitude(),
            Arith::CopySign => {
                self.binary(LLVMOr, magnitude(), self.binary_with(LLVMAnd, operands[1], HALF_SIGN))
            }
            Arith::Fma => {
                let wide = widen(64);
                self.resize_float(self.binary(LLVMFAdd, self.binary(LLVMFMul, wide[0], wide[1]), wide[2]), 16)
            }
            _ => self.resize_float(self.float_arith(arith, &widen(32)), 16),
        }
    }

    pub fn float_compare(&self, condition: FloatCondition, left: Value<'c>, right: Value<'c>) -> Value<'c> {
        let predicate = match condition {
            FloatCondition::Oeq => LLVMRealOEQ,
            FloatCondition::One => LLVMRealONE,
            FloatCondition::Olt => LLVMRealOLT,
            FloatCondition::Ole => LLVMRealOLE,
            FloatCondition::Ogt => LLVMRealOGT,
            FloatCondition::Oge => LLVMRealOGE,
            FloatCondition::Ord => LLVMRealORD,
            FloatCondition::Ueq => LLVMRealUEQ,
            FloatCondition::Une => LLVMRealUNE,
            FloatCondition::Ult => LLVMRealULT,
            FloatCondition::Ule => LLVMRealULE,
            FloatCondition::Ugt => LLVMRealUGT,
            FloatCondition::Uge => LLVMRealUGE,
            FloatCondition::Uno => LLVMRealUNO,
        };
        self.compare_floats(predicate, self.computable(left), self.computable(right))
    }

    /// A conversion from or to floating point, whose result has elements of this width.
    pub fn float_convert(&self, conversion: Conversion, value: Value<'c>, bits: u32) -> Value<'c> {
        // An integer that a float must round is infinite as a half.
        let to_float =
            |opcode| self.resize_float(self.cast(opcode, value, value.ty().floats(bits.max(32))), bits);
        match conversion {
            Conversion::FToU if bits >= 32 => self.float_to_unsigned(self.computable(value), bits),
            Conversion::FToS | Conversion::FToU => {
                self.resize(self.float_to_signed(self.computable(value), bits.max(32)), bits, false)
            }
            Conversion::SToF => to_float(LLVMSIToFP),
            Conversion::UToF => to_float(LLVMUIToFP),
            _ => self.resize_float(value, bits),
        }
    }

    /// Out of range, LLVM's conversion is poison. Between a fence and a freeze it is the CPU's instruction.
    fn float_to_signed(&self, float: Value<'c>, bits: u32) -> Value<'c> {
        let hidden = self.overloaded("llvm.arithmetic.fence", &[float]);
        self.freeze(self.cast(LLVMFPToSI, hidden, float.ty().integers(bits)))
    }

    fn float_to_unsigned(&self, float: Value<'c>, bits: u32) -> Value<'c> {
        let (ty, sign) = (float.ty(), 1 << (bits - 1));
        let reaches = |bound: f64| self.compare_floats(LLVMRealOGE, float, ty.float(bound));
        let (lower, excess) =
            (self.float_to_signed(float, bits), self.binary(LLVMFSub, float, ty.float(sign as f64)));
        let upper = self.binary_with(LLVMOr, self.float_to_signed(excess, bits), sign);
        let large = self.select(reaches(2.0 * sign as f64), upper.like(u64::MAX), upper);
        self.select(reaches(sign as f64), large, lower)
    }

    fn computable(&self, value: Value<'c>) -> Value<'c> {
        self.resize_float(value, value.ty().bits().max(32))
    }

    fn resize_float(&self, value: Value<'c>, bits: u32) -> Value<'c> {
        let ty = value.ty();
        match (ty.bits(), bits) {
            (from, to) if from == to => value,
            (16, _) => self.resize_float(self.half_to_float(value), bits),
            (32, 16) => self.float_to_half(value),
            (_, 16) => {
                // Rounds to odd, which keeps all that the second rounding needs.
                let (wide, dropped) = (self.bits_of(value), (1 << (52 - 23)) - 1);
                let sticky = self.binary_with(LLVMAdd, self.binary_with(LLVMAnd, wide, dropped), dropped);
                let odd = self.binary_with(LLVMAnd, self.binary(LLVMOr, wide, sticky), !dropped);
                self.float_to_half(self.resize_float(self.reinterpret(odd, ty), 32))
            }
            (from, to) => self.cast(if from < to { LLVMFPExt } else { LLVMFPTrunc }, value, ty.floats(bits)),
        }
    }

    fn half_to_float(&self, half: Value<'c>) -> Value<'c> {
        let float = half.ty().floats(32);
        if arch::converts_halves(self.cpu) {
            return self.cast(LLVMFPExt, self.reinterpret(half, float.floats(16)), float);
        }
        let bits = self.resize(half, 32, false);
        let magnitude = self.binary_with(LLVMAnd, bits, HALF_SIGN - 1);
        let is_finite = self.compare_with(LLVMIntSLT, magnitude, HALF_INFINITY);
        let rebias = self.select(is_finite, bits.like(HALF_REBIAS), bits.like(2 * HALF_REBIAS));
        let normal = self.binary(LLVMAdd, self.binary_with(LLVMShl, magnitude, HALF_SHIFT), rebias);
        let tiny =
            self.binary_with(LLVMFMul, self.cast(LLVMSIToFP, magnitude, float), float_bits(2f32.powi(-24)));
        let is_tiny = self.compare_with(LLVMIntSLT, magnitude, HALF_LEAST_NORMAL);
        let sign = self.binary_with(LLVMShl, self.binary_with(LLVMAnd, bits, HALF_SIGN), 16);
        self.reinterpret(self.binary(LLVMOr, self.select(is_tiny, self.bits_of(tiny), normal), sign), float)
    }

    fn float_to_half(&self, float: Value<'c>) -> Value<'c> {
        if arch::converts_halves(self.cpu) {
            // If LLVM sees a double behind the float, it may round that instead, by a library call.
            let float =
                if float.is_known() { float } else { self.overloaded("llvm.arithmetic.fence", &[float]) };
            return self.bits_of(self.cast(LLVMFPTrunc, float, float.ty().floats(16)));
        }
        let absolute = self.float_arith(Arith::FAbs, &[float]);
        let magnitude = self.bits_of(absolute);
        let kept = self.binary_with(LLVMLShr, magnitude, HALF_SHIFT);
        // Adds just under half a unit, and the rest of that half if the result would be odd.
        let rounded =
            self.binary_with(LLVMAdd, magnitude, (1u64 << (HALF_SHIFT - 1)).wrapping_sub(1 + HALF_REBIAS));
        let rounded = self.binary(LLVMAdd, rounded, self.binary_with(LLVMAnd, kept, 1));
        let normal = self.binary_with(LLVMLShr, rounded, HALF_SHIFT);
        let normal = self.integer_arith(Arith::SMin, &[normal, normal.like(HALF_INFINITY)]);
        // The last place of a float near 0.5 is worth as much as that of a denormal half.
        let tiny = self.bits_of(self.binary_with(LLVMFAdd, absolute, float_bits(0.5)));
        let is_tiny = self.compare_with(LLVMIntSLT, magnitude, float_bits(2f32.powi(-14)));
        let number = self.select(is_tiny, self.binary_with(LLVMSub, tiny, float_bits(0.5)), normal);
        let nan =
            self.binary_with(LLVMOr, self.binary_with(LLVMAnd, kept, HALF_SIGN - 1), HALF_LEAST_NORMAL / 2);
        let is_nan = self.compare_with(LLVMIntSGT, magnitude, float_bits(f32::INFINITY));
        let sign = self.binary_with(LLVMAnd, self.binary_with(LLVMLShr, self.bits_of(float), 16), HALF_SIGN);
        self.resize(self.binary(LLVMOr, self.select(is_nan, nan, number), sign), 16, false)
    }
}
