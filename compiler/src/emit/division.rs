//! Integer division that never traps. Vector units divide no integers, so vectors go through floating point.

use ferrocl_ir::Arith;
use llvm_sys::LLVMIntPredicate::{LLVMIntEQ, LLVMIntSLT, LLVMIntUGE, LLVMIntULT};
use llvm_sys::LLVMOpcode::*;

use super::Emitter;
use crate::arch;
use crate::llvm::Value;

pub fn divides(arith: Arith) -> bool {
    matches!(arith, Arith::SDiv | Arith::UDiv | Arith::SRem | Arith::URem)
}

/// Whether this is a constant that LLVM divides by with shifts.
fn is_power_of_two(divisor: Value) -> bool {
    let first = divisor.is_known().then(|| divisor.member(0).unwrap_or(divisor));
    first.and_then(Value::as_signed).is_some_and(|first| first.unsigned_abs().is_power_of_two())
}

impl<'c> Emitter<'c> {
    /// Division or remainder. A scalar divisor may serve all lanes of the dividend.
    pub fn divide(&self, arith: Arith, dividend: Value<'c>, divisor: Value<'c>) -> Value<'c> {
        let (ty, signed) = (dividend.ty(), matches!(arith, Arith::SDiv | Arith::SRem));
        let spread = |value| self.splat(value, ty.lanes());
        let divisor = if divisor.is_known() { divisor } else { self.freeze(divisor) };
        // Both 0 and a signed -1 are replaced with 1, and the quotient by -1 is negated afterwards.
        let guarded = match signed {
            true => self.compare_with(LLVMIntULT, self.binary_with(LLVMAdd, divisor, 1), 2),
            false => self.compare_with(LLVMIntEQ, divisor, 0),
        };
        let safe = self.select(guarded, divisor.like(1), divisor);
        let quotient = if ty.is_vector() && ty.bits() <= 32 && !safe.is_known() {
            self.float_quotient(dividend, safe, signed)
        } else if ty.is_vector()
            && ty.bits() == 64
            && arch::converts_longs(self.cpu)
            && !is_power_of_two(safe)
        {
            self.long_quotient(dividend, safe, signed)
        } else if matches!(arith, Arith::SRem | Arith::URem) {
            // To make this of a quotient, LLVM would freeze all that the dividend depends on.
            return self.binary(if signed { LLVMSRem } else { LLVMURem }, dividend, spread(safe));
        } else {
            self.binary(if signed { LLVMSDiv } else { LLVMUDiv }, dividend, spread(safe))
        };
        match arith {
            Arith::UDiv => quotient,
            Arith::SDiv if safe.is_known() && safe == divisor => quotient,
            Arith::SDiv => {
                let negated = self.binary(LLVMSub, ty.constant(0), quotient);
                self.select(spread(self.compare_with(LLVMIntEQ, divisor, u64::MAX)), negated, quotient)
            }
            _ => self.binary(LLVMSub, dividend, self.binary(LLVMMul, quotient, spread(safe))),
        }
    }

    /// With enough bits to spare, rounding a quotient never carries it to the next integer.
    fn float_quotient(&self, dividend: Value<'c>, divisor: Value<'c>, signed: bool) -> Value<'c> {
        let bits = dividend.ty().bits();
        // Narrower integers fit a signed `i32`, which converts fastest.
        let (to_float, to_integer) =
            if signed || bits < 32 { (LLVMSIToFP, LLVMFPToSI) } else { (LLVMUIToFP, LLVMFPToUI) };
        let (float_bits, above_one) = match bits {
            32 => (64, (1.0 + 2f64.powi(-40)).to_bits()),
            _ => (32, (1.0 + 2f32.powi(-20)).to_bits().into()),
        };
        let [dividend, divisor] = [dividend, divisor]
            .map(|value| self.cast(to_float, self.resize(value, 32, signed), value.ty().floats(float_bits)));
        let quotient = if divisor.ty().is_vector() {
            self.binary(LLVMFDiv, dividend, divisor)
        } else {
            // The reciprocal is a little too large, so that no exact quotient falls short.
            let reciprocal = self.binary(LLVMFDiv, divisor.like(above_one), divisor);
            self.binary(LLVMFMul, dividend, self.splat(reciprocal, dividend.ty().lanes()))
        };
        self.resize(self.cast(to_integer, quotient, quotient.ty().integers(32)), bits, false)
    }

    /// A double holds too few bits for one step. Each of two steps falls a little short: the first leaves
    /// a quotient of 16 bits at most, and the second leaves 0 or 1.
    fn long_quotient(&self, dividend: Value<'c>, divisor: Value<'c>, signed: bool) -> Value<'c> {
        let (ty, zero) = (dividend.ty(), dividend.like(0));
        if signed {
            let magnitude = |value| self.integer_arith(Arith::Abs, &[value]);
            let quotient = self.long_quotient(magnitude(dividend), magnitude(divisor), false);
            let signs = self.binary(LLVMXor, dividend, self.splat(divisor, ty.lanes()));
            return self.select(
                self.compare(LLVMIntSLT, signs, zero),
                self.binary(LLVMSub, zero, quotient),
                quotient,
            );
        }
        let to_double = |value: Value<'c>| self.cast(LLVMUIToFP, value, value.ty().floats(64));
        let below_one = divisor.ty().floats(64).float(1.0 - 2f64.powi(-50));
        let reciprocal = self.splat(self.binary(LLVMFDiv, below_one, to_double(divisor)), ty.lanes());
        let divisor = self.splat(divisor, ty.lanes());
        let step = |rest| {
            let part = self.cast(LLVMFPToUI, self.binary(LLVMFMul, to_double(rest), reciprocal), ty);
            (part, self.binary(LLVMSub, rest, self.binary(LLVMMul, part, divisor)))
        };
        let (first, rest) = step(dividend);
        let (second, rest) = step(rest);
        let last = self.resize(self.compare(LLVMIntUGE, rest, divisor), 64, false);
        self.binary(LLVMAdd, self.binary(LLVMAdd, first, second), last)
    }
}
