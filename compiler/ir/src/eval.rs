//! What the pure operations compute. The interpreter and the constant folder share it.

use std::cmp::Ordering;

use half::f16;

use crate::{Arith, Conversion, FloatCondition, IntCondition, Op, Scalar};

/// One lane of an operation, on bits that are truncated to their types. `operand` is the type of the
/// first operand. Gives nothing if the operands' bits do not decide the result.
#[inline]
pub fn evaluate(op: Op, operand: Scalar, result: Scalar, operands: &[u64]) -> Option<u64> {
    let [a, b, c] = [0, 1, 2].map(|position| operands.get(position).copied().unwrap_or(0));
    let bits = match op {
        Op::Arith(arith) => arithmetic(arith, result, a, b, c),
        Op::IntCompare(condition) => compare_integers(condition, operand, a, b).into(),
        Op::FloatCompare(condition) => {
            compare_floats(condition, float_value(operand, a), float_value(operand, b)).into()
        }
        Op::Convert(Conversion::Bitcast) if operand.bits() != result.bits() => return None,
        Op::Convert(conversion) => convert(conversion, operand, result, a),
        Op::Select if a != 0 => b,
        Op::Select => c,
        Op::PtrAdd => a.wrapping_add(b),
        Op::Index => a.wrapping_add_signed(Scalar::I32.sign_extend(b)),
        _ => return None,
    };
    Some(result.truncate(bits))
}

/// The number that these bits of a floating-point type stand for.
pub fn float_value(ty: Scalar, bits: u64) -> f64 {
    match ty {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the nearest number of a floating-point type.
pub fn float_bits(ty: Scalar, value: f64) -> u64 {
    match ty {
        // `f16::from_f64` rounds twice.
        Scalar::F16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

/// Truncates, and sets the last bit if anything was lost, so that a second rounding is still right.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    match f64::from(nearest).abs().partial_cmp(&value.abs()) {
        Some(Ordering::Less) => f32::from_bits(nearest.to_bits() | 1),
        Some(Ordering::Greater) => f32::from_bits((nearest.to_bits() - 1) | 1),
        _ => nearest,
    }
}

#[inline]
fn arithmetic(arith: Arith, ty: Scalar, a: u64, b: u64, c: u64) -> u64 {
    let width = ty.bits();
    let sign = 1 << (width - 1);
    let signed = |bits| ty.sign_extend(bits);
    let count = |bits| bits as u32 & (width - 1);
    let joined = || u128::from(a) << width | u128::from(b);
    let saturate = |value: i64| value.clamp(signed(sign), signed(sign - 1)) as u64;
    let float = |bits| float_value(ty, bits);
    // A double has over twice the digits of the narrower types, so rounding through it changes nothing.
    let round = |value| float_bits(ty, value);
    match arith {
        Arith::Add => a.wrapping_add(b),
        Arith::Sub => a.wrapping_sub(b),
        Arith::Mul => a.wrapping_mul(b),
        Arith::SMulHi => ((i128::from(signed(a)) * i128::from(signed(b))) >> width) as u64,
        Arith::UMulHi => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Arith::SDiv => signed(a).wrapping_div(signed(b.max(1))) as u64,
        Arith::UDiv => a / b.max(1),
        Arith::SRem => signed(a).wrapping_rem(signed(b.max(1))) as u64,
        Arith::URem => a % b.max(1),
        Arith::And => a & b,
        Arith::Or => a | b,
        Arith::Xor => a ^ b,
        Arith::Shl => a << count(b),
        Arith::LShr => a >> count(b),
        Arith::AShr => (signed(a) >> count(b)) as u64,
        Arith::FunnelLeft => (joined() << count(c) >> width) as u64,
        Arith::FunnelRight => (joined() >> count(c)) as u64,
        Arith::SMin => signed(a).min(signed(b)) as u64,
        Arith::SMax => signed(a).max(signed(b)) as u64,
        Arith::UMin => a.min(b),
        Arith::UMax => a.max(b),
        Arith::SAddSat => saturate(signed(a).saturating_add(signed(b))),
        Arith::UAddSat => a.saturating_add(b).min(ty.truncate(u64::MAX)),
        Arith::SSubSat => saturate(signed(a).saturating_sub(signed(b))),
        Arith::USubSat => a.saturating_sub(b),
        Arith::Abs => signed(a).unsigned_abs(),
        Arith::Clz => (a.leading_zeros() - (64 - width)).into(),
        Arith::Ctz => a.trailing_zeros().min(width).into(),
        Arith::Popcount => a.count_ones().into(),
        Arith::ByteSwap => a.swap_bytes() >> (64 - 8 * ty.bytes()),
        Arith::FAdd => round(float(a) + float(b)),
        Arith::FSub => round(float(a) - float(b)),
        Arith::FMul => round(float(a) * float(b)),
        Arith::FDiv => round(float(a) / float(b)),
        Arith::Fma if ty == Scalar::F32 => {
            let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
            a.mul_add(b, c).to_bits().into()
        }
        // For halves the double is inexact only where the product is too small to move the addend.
        Arith::Fma => round(float(a).mul_add(float(b), float(c))),
        Arith::FMin if float(b).is_nan() || float(a) < float(b) => a,
        Arith::FMax if float(b).is_nan() || float(a) > float(b) => a,
        Arith::FMin | Arith::FMax => b,
        Arith::CopySign => a & !sign | b & sign,
        Arith::FNeg => a ^ sign,
        Arith::FAbs => a & !sign,
        Arith::Sqrt => round(float(a).sqrt()),
        Arith::Floor => round(float(a).floor()),
        Arith::Ceil => round(float(a).ceil()),
        Arith::FTrunc => round(float(a).trunc()),
        Arith::Rint => round(float(a).round_ties_even()),
    }
}

fn compare_integers(condition: IntCondition, ty: Scalar, a: u64, b: u64) -> bool {
    let signed = ty.sign_extend(a).cmp(&ty.sign_extend(b));
    match condition {
        IntCondition::Eq => a == b,
        IntCondition::Ne => a != b,
        IntCondition::Slt => signed.is_lt(),
        IntCondition::Sle => signed.is_le(),
        IntCondition::Sgt => signed.is_gt(),
        IntCondition::Sge => signed.is_ge(),
        IntCondition::Ult => a < b,
        IntCondition::Ule => a <= b,
        IntCondition::Ugt => a > b,
        IntCondition::Uge => a >= b,
    }
}

fn compare_floats(condition: FloatCondition, a: f64, b: f64) -> bool {
    use FloatCondition::*;
    match a.partial_cmp(&b) {
        Some(Ordering::Less) => matches!(condition, One | Olt | Ole | Ord | Une | Ult | Ule),
        Some(Ordering::Equal) => matches!(condition, Oeq | Ole | Oge | Ord | Ueq | Ule | Uge),
        Some(Ordering::Greater) => matches!(condition, One | Ogt | Oge | Ord | Une | Ugt | Uge),
        None => matches!(condition, Ueq | Une | Ult | Ule | Ugt | Uge | Uno),
    }
}

fn convert(conversion: Conversion, from: Scalar, to: Scalar, bits: u64) -> u64 {
    match conversion {
        Conversion::Trunc | Conversion::ZExt | Conversion::Bitcast => bits,
        Conversion::SExt => from.sign_extend(bits) as u64,
        Conversion::FResize => float_bits(to, float_value(from, bits)),
        Conversion::FToU if to.bits() >= 32 && float_value(from, bits) >= 0.0 => {
            (float_value(from, bits) as u64).min(to.truncate(u64::MAX))
        }
        Conversion::FToS | Conversion::FToU => truncate_float(float_value(from, bits), to.bits().max(32)),
        // A long would round twice on its way through a double.
        Conversion::SToF if to == Scalar::F32 => (from.sign_extend(bits) as f32).to_bits().into(),
        Conversion::UToF if to == Scalar::F32 => (bits as f32).to_bits().into(),
        Conversion::SToF => float_bits(to, from.sign_extend(bits) as f64),
        Conversion::UToF => float_bits(to, bits as f64),
    }
}

/// A number out of range gives the least integer of the width.
fn truncate_float(value: f64, width: u32) -> u64 {
    let limit = 1u64 << (width - 1);
    if value.abs() < limit as f64 { value as i64 as u64 } else { limit }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scalar::*;

    fn arith(arith: Arith, ty: Scalar, operands: &[u64]) -> u64 {
        evaluate(Op::Arith(arith), ty, ty, operands).unwrap()
    }

    #[test]
    fn division_is_total() {
        assert_eq!(arith(Arith::SDiv, I8, &[0xf9, 0]), 0xf9);
        assert_eq!(arith(Arith::SDiv, I8, &[0x80, 0xff]), 0x80);
        assert_eq!(arith(Arith::SRem, I64, &[1 << 63, u64::MAX]), 0);
        assert_eq!(arith(Arith::URem, I32, &[7, 0]), 0);
    }

    #[test]
    fn integers_keep_to_their_width() {
        assert_eq!(arith(Arith::AShr, I16, &[0x8000, 17]), 0xc000);
        assert_eq!(arith(Arith::FunnelLeft, I8, &[0x12, 0x34, 12]), 0x23);
        assert_eq!(arith(Arith::FunnelRight, I64, &[1, 2, 65]), 1 << 63 | 1);
        assert_eq!(arith(Arith::SAddSat, I8, &[0x80, 0xff]), 0x80);
        assert_eq!(arith(Arith::UAddSat, I16, &[0xffff, 1]), 0xffff);
        assert_eq!(arith(Arith::SMulHi, I32, &[0xffff_ffff, 1]), 0xffff_ffff);
        assert_eq!(arith(Arith::Clz, I16, &[0]), 16);
        assert_eq!(arith(Arith::Ctz, I8, &[0]), 8);
        assert_eq!(arith(Arith::ByteSwap, I16, &[0x1234]), 0x3412);
    }

    #[test]
    fn every_half_is_the_nearest_to_the_doubles_around_it() {
        for low in 0..0x7bff {
            let middle = (float_value(F16, low) + float_value(F16, low + 1)) / 2.0;
            assert_eq!(float_bits(F16, middle.next_down()), low);
            assert_eq!(float_bits(F16, middle), low.next_multiple_of(2));
            assert_eq!(float_bits(F16, -middle.next_up()), 0x8000 | (low + 1));
        }
        assert_eq!(float_bits(F16, 1e300), 0x7c00);
    }

    #[test]
    fn fused_and_converted_numbers_round_once() {
        // 3 * 683 is a tie between two halves, which the addend breaks.
        let [three, factor] = [3.0, 683.0].map(|value| float_bits(F16, value));
        assert_eq!(float_value(F16, arith(Arith::Fma, F16, &[three, factor, 1])), 2050.0);
        let above_tie = 1 << 62 | 1 << 38 | 1;
        let converted = evaluate(Op::Convert(Conversion::SToF), I64, F32, &[above_tie]).unwrap();
        assert_eq!(float_value(F32, converted) as u64, 1 << 62 | 1 << 39);
    }

    #[test]
    fn a_nan_loses_the_minimum_and_is_unordered() {
        let (nan, one) = (0x7f80_0001, 0x3f80_0000);
        assert_eq!(arith(Arith::FMin, F32, &[nan, one]), one);
        assert_eq!(arith(Arith::FMax, F32, &[one, nan]), one);
        assert_eq!(evaluate(Op::FloatCompare(FloatCondition::One), F32, I1, &[nan, one]), Some(0));
        assert_eq!(evaluate(Op::FloatCompare(FloatCondition::Ueq), F32, I1, &[nan, one]), Some(1));
    }
}
