//! Floating-point operations that the small IR has no opcode for.

use ferrocl_ir::Arith::{self, *};
use ferrocl_ir::Conversion::{FResize, FToS, FToU, SToF, UToF};
use ferrocl_ir::FloatCondition::{Oeq, Oge, Ole, Olt, Uno};
use ferrocl_ir::IntCondition::{Eq, Ne, Sgt, Slt, Ule};
use ferrocl_ir::{Scalar, Value};

use super::builder::SharedBuilder;
use super::number::{Kind, Number};

/// The layout of a floating-point type.
#[derive(Clone, Copy)]
struct Format {
    fraction_bits: i64,
    /// Also the greatest exponent. The least normal one is `1 - bias`.
    bias: i64,
}

impl Format {
    fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::F16 => Self { fraction_bits: 10, bias: 15 },
            Scalar::F32 => Self { fraction_bits: 23, bias: 127 },
            _ => Self { fraction_bits: 52, bias: 1023 },
        }
    }

    /// The bits of a power of two that is not denormal. One that is too large is infinity.
    fn power(self, exponent: i64) -> u64 {
        ((exponent.min(self.bias + 1) + self.bias) as u64) << self.fraction_bits
    }

    fn infinity(self) -> u64 {
        self.power(i64::MAX)
    }
}

impl SharedBuilder {
    fn format_of(&self, value: Value) -> Format {
        Format::of(self.scalar_of(value))
    }

    fn power_like(&self, model: Value, exponent: i64) -> Value {
        self.like(model, self.format_of(model).power(exponent))
    }

    pub fn integer_to_float(&self, number: &Number, signed: bool, to: Scalar) -> Value {
        let number = self.resize(number, number.kind.padded_bits(), signed);
        if number.kind.is_native() {
            return self.convert(if signed { SToF } else { UToF }, number.value(), to);
        }
        if signed {
            let magnitude = self.integer_to_float(&self.compute(Abs, &[&number]), false, to);
            return self.select(self.sign_bit(&number), self.arith(FNeg, &[magnitude]), magnitude);
        }
        // The top 64 bits round as the whole does, if their lowest bit records any bit below them.
        let zeros = self.compute(Clz, &[&number]);
        let excess =
            self.compute(USubSat, &[&self.literal(number.kind, &[(number.kind.bits - 64).into()]), &zeros]);
        let top = self.compute(LShr, &[&number, &excess]);
        let inexact = self.compare_numbers(Ne, &self.compute(Shl, &[&top, &excess]), &number);
        let top = self.arith(Or, &[top.value(), self.fit(inexact, Scalar::I64)]);
        self.ldexp(self.convert(UToF, top, to), self.fit(excess.value(), Scalar::I32))
    }

    pub fn float_to_integer(&self, value: Value, signed: bool, kind: Kind) -> Number {
        let padded = Kind::integer(kind.padded_bits());
        if padded.is_native() {
            let integer = self.convert(if signed { FToS } else { FToU }, value, padded.scalar);
            return self.resize(&self.number(integer), kind.bits, false);
        }
        let mut rest = self.arith(FAbs, &[self.convert(FResize, value, Scalar::F64)]);
        let mut result = self.literal(padded, &[]);
        for (index, limb) in result.limbs.iter_mut().enumerate().take(16).rev() {
            let scale = |value, sign: i64| {
                self.arith(FMul, &[value, self.power_like(value, sign * 64 * index as i64)])
            };
            let digit = self.arith(FTrunc, &[scale(rest, -1)]);
            *limb = self.convert(FToU, digit, Scalar::I64);
            rest = self.arith(FSub, &[rest, scale(digit, 1)]);
        }
        let negative = self.compare_floats(Olt, value, self.like(value, 0));
        self.resize(&self.negate_if(negative, &result), kind.bits, false)
    }

    /// Converts with saturation, and a NaN to zero.
    pub fn float_to_clamped_integer(&self, value: Value, signed: bool, kind: Kind) -> Number {
        let [least, greatest] = self.limits(kind, signed);
        let high = self.power_like(value, i64::from(kind.bits) - i64::from(signed));
        let low = if signed { self.arith(FNeg, &[high]) } else { self.like(value, 0) };
        let exceptions = [(Oge, high, greatest), (Ole, low, least), (Uno, value, self.literal(kind, &[]))];
        exceptions.iter().fold(
            self.float_to_integer(value, signed, kind),
            |result, (condition, bound, instead)| {
                self.select_number(self.compare_floats(*condition, value, *bound), instead, &result)
            },
        )
    }

    /// Rounds to an integer, with ties away from zero.
    pub fn round(&self, value: Value) -> Value {
        let almost_half = self.like(value, self.format_of(value).power(-1) - 1);
        self.arith(FTrunc, &[self.arith(FAdd, &[value, self.arith(CopySign, &[almost_half, value])])])
    }

    /// [`FMin`] or [`FMax`], with negative zero below positive zero.
    pub fn ordered_extreme(&self, arith: Arith, a: Value, b: Value) -> Value {
        let merged = self.arith(if arith == FMin { Or } else { And }, &[self.bits_of(a), self.bits_of(b)]);
        let merged = self.bitcast(merged, self.scalar_of(a));
        self.select(self.compare_floats(Oeq, a, b), merged, self.arith(arith, &[a, b]))
    }

    /// As [`Self::ordered_extreme`], but a NaN wins.
    pub fn propagating_extreme(&self, arith: Arith, a: Value, b: Value) -> Value {
        self.select(
            self.compare_floats(Uno, a, b),
            self.arith(FAdd, &[a, b]),
            self.ordered_extreme(arith, a, b),
        )
    }

    /// Multiplies by a power of two whose exponent is an `i32`, and rounds once.
    pub fn ldexp(&self, mut value: Value, mut exponent: Value) -> Value {
        let scalar = self.scalar_of(value);
        if scalar == Scalar::F16 {
            return self.convert(
                FResize,
                self.ldexp(self.convert(FResize, value, Scalar::F32), exponent),
                scalar,
            );
        }
        let Format { fraction_bits, bias } = Format::of(scalar);
        let scale = |value, exponent| {
            let biased = self.fit(self.arith_with(Add, exponent, bias as u64), scalar.as_integer());
            self.arith(
                FMul,
                &[value, self.bitcast(self.arith_with(Shl, biased, fraction_bits as u64), scalar)],
            )
        };
        let (least, greatest) = (self.like(exponent, (1 - bias) as u64), self.like(exponent, bias as u64));
        // A step down leaves so much to do that whatever it rounds ends as zero.
        let step_down = self.like(exponent, (2 - bias + fraction_bits) as u64);
        for _ in 0..2 {
            let step = self.select(self.compare(Sgt, exponent, greatest), greatest, self.like(exponent, 0));
            let step = self.select(self.compare(Slt, exponent, least), step_down, step);
            value = scale(value, step);
            exponent = self.arith(Sub, &[exponent, step]);
        }
        scale(value, self.arith(SMax, &[self.arith(SMin, &[exponent, greatest]), least]))
    }

    /// The fraction, from a half up to one, and the `i32` exponent.
    pub fn frexp(&self, value: Value) -> (Value, Value) {
        let format = self.format_of(value);
        let Format { fraction_bits, bias } = format;
        let tiny = self.compare_floats(Olt, self.arith(FAbs, &[value]), self.power_like(value, 1 - bias));
        let scaled = self.arith(FMul, &[value, self.power_like(value, fraction_bits)]);
        let bits = self.bits_of(self.select(tiny, scaled, value));
        let field = self.arith_with(And, bits, format.infinity());
        let fraction = self.arith_with(Or, self.arith(Xor, &[bits, field]), format.power(-1));
        let biased = self.fit(self.arith_with(LShr, field, fraction_bits as u64), Scalar::I32);
        let offset = |extra: i64| self.like(biased, (bias - 1 + extra) as u64);
        let exponent = self.arith(Sub, &[biased, self.select(tiny, offset(fraction_bits), offset(0))]);
        let special = [0, format.infinity()].map(|special| self.compare_with(Eq, field, special));
        let special = self.arith(Or, &special);
        let fraction = self.select(special, value, self.bitcast(fraction, self.scalar_of(value)));
        (fraction, self.select(special, self.like(exponent, 0), exponent))
    }

    /// The fractional and the whole part.
    pub fn modf(&self, value: Value) -> (Value, Value) {
        let whole = self.arith(FTrunc, &[value]);
        let is_whole = self.compare_floats(Oeq, value, whole);
        let fraction = self.select(is_whole, self.like(value, 0), self.arith(FSub, &[value, whole]));
        (self.arith(CopySign, &[fraction, value]), whole)
    }

    /// Whether the value is in one of the classes, which are bits as `llvm.is.fpclass` numbers them.
    pub fn is_in_classes(&self, value: Value, classes: u64) -> Value {
        let format = self.format_of(value);
        let (normal, infinity) = (format.power(1 - format.bias), format.infinity());
        let (quiet, sign) = (infinity + normal / 2, infinity + normal);
        // The classes of each sign, in the order of their bits: zero, denormal, normal, infinite, two NaNs.
        let starts = [0, 1, normal, infinity, infinity + 1, quiet, sign];
        let [positive, negative] =
            [[6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]].map(|bits| bits.map(|bit| classes >> bit & 1 == 1));
        let mut bits = self.bits_of(value);
        let mut signs = vec![(0, positive), (sign, negative)];
        if positive == negative {
            bits = self.arith_with(And, bits, sign - 1);
            signs.pop();
        }
        let mut ranges: Vec<(u64, u64)> = Vec::new();
        for (sign, wanted) in signs {
            for class in (0..wanted.len()).filter(|&class| wanted[class]) {
                let (first, last) = (sign + starts[class], sign + (starts[class + 1] - 1));
                match ranges.last_mut() {
                    Some((_, end)) if *end + 1 == first => *end = last,
                    _ => ranges.push((first, last)),
                }
            }
        }
        let inside = |(first, last)| self.compare_with(Ule, self.arith_with(Sub, bits, first), last - first);
        let found = ranges.into_iter().map(inside).reduce(|found, inside| self.arith(Or, &[found, inside]));
        found.unwrap_or_else(|| self.constant(Scalar::I1, 0))
    }
}
