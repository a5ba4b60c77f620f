//! The three floating-point types. An `f64` holds any value of each.

use std::f64::consts::FRAC_PI_2;

use half::f16;

use crate::reference::ldexp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Half,
    Float,
    Double,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["half", "float", "double"][self as usize]
    }

    fn fraction_bits(self) -> i32 {
        [10, 23, 52][self as usize]
    }

    fn max_exponent(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Half => f16::from_f64(value).into(),
            Self::Float => (value as f32).into(),
            Self::Double => value,
        }
    }

    /// The distance from `|value|` to the next number above it.
    pub fn ulp(self, value: f64) -> f64 {
        let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        ldexp(1.0, exponent.clamp(1 - self.max_exponent(), self.max_exponent()) - self.fraction_bits())
    }

    fn max(self) -> f64 {
        ldexp(2.0 - self.ulp(1.0), self.max_exponent())
    }

    /// The neighbour of `from` on the side of `to`.
    pub fn next_after(self, from: f64, to: f64) -> f64 {
        if from.is_nan() || to.is_nan() {
            f64::NAN
        } else if from == to {
            to
        } else if from == 0.0 {
            self.ulp(0.0).copysign(to)
        } else if (from < to) == (from > 0.0) {
            self.round(from + self.ulp(from).copysign(from))
        } else {
            (from.abs() - self.ulp(from.abs().next_down())).min(self.max()).copysign(from)
        }
    }

    /// How many ulps `got` is from `exact`. A wrong NaN or sign of zero is infinitely far.
    pub fn error(self, got: f64, exact: f64) -> f64 {
        if got.is_nan() || exact.is_nan() {
            return if got.is_nan() == exact.is_nan() { 0.0 } else { f64::INFINITY };
        }
        if got == exact || (got.is_infinite() && got == self.round(exact)) {
            return if got.signum() == exact.signum() { 0.0 } else { f64::INFINITY };
        }
        // An infinity stands one step past the largest number.
        let past_the_end = if got.is_infinite() { 1.0 } else { 0.0 };
        (got.clamp(-self.max(), self.max()) - exact).abs() / self.ulp(exact) + past_the_end
    }

    pub fn special_values(self) -> Vec<f64> {
        let min_normal = ldexp(1.0, 1 - self.max_exponent());
        let whole = ldexp(1.0, self.fraction_bits());
        let ends = [0.0, self.ulp(0.0), min_normal, self.max(), f64::INFINITY, f64::NAN];
        let near = [0.5, 1.0, whole].map(|x| [self.next_after(x, 0.0), x, self.next_after(x, f64::MAX)]);
        let magnitudes = [&ends[..], near.as_flattened(), &[1.5, 2.0, 2.5, 3.0, 8.0, 16.0, 17.0]].concat();
        magnitudes.into_iter().flat_map(|x| [x, -x]).collect()
    }

    /// A number from one of the ranges that some function treats in its own way.
    pub fn sample(self, random: &mut fastrand::Rng) -> f64 {
        let (unit, range) = (2.0 * random.f64() - 1.0, self.max_exponent());
        self.round(match random.u8(..7) {
            0 => ldexp(unit, random.i32(-range - self.fraction_bits()..=range + 1)),
            1 => ldexp(unit, random.i32(-8..48).min(range)),
            2 => unit * 2.0,
            3 => unit * 12.0,
            4 => unit * 0.8 * f64::from(range),
            5 => 1.0 + ldexp(unit, -random.i32(0..=self.fraction_bits())),
            _ => FRAC_PI_2 * ldexp(unit, random.i32(1..44).min(range)).round(),
        })
    }
}
