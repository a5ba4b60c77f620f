//! What each function should give, from the C library and the specification's definitions, and its limits.

use std::f64::consts::PI;

use crate::format::Format;

unsafe extern "C" {
    pub safe fn ldexp(x: f64, n: i32) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn exp10(x: f64) -> f64;
    safe fn fdim(x: f64, y: f64) -> f64;
    safe fn frexp(x: f64, exponent: &mut i32) -> f64;
    safe fn lgamma_r(x: f64, sign: &mut i32) -> f64;
    safe fn logb(x: f64) -> f64;
    safe fn modf(x: f64, whole: &mut f64) -> f64;
    safe fn remainder(x: f64, y: f64) -> f64;
    safe fn tgamma(x: f64) -> f64;
}

#[derive(Clone, Copy, Debug)]
pub struct Arguments {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub n: i32,
    pub format: Format,
}

pub struct Function {
    /// OpenCL C in the arguments. The variables `w` (of their type) and `k` (an `int`) take second results.
    pub call: &'static str,
    /// The error allowed to `half`, and to the wider types, in ulps.
    limits: (f64, f64),
    pub exact: fn(Arguments) -> f64,
}

impl Function {
    pub fn limit(&self, format: Format) -> f64 {
        if format == Format::Half { self.limits.0 } else { self.limits.1 }
    }
}

const EXACT: (f64, f64) = (0.0, 0.0);
const ROUNDED: (f64, f64) = (0.5, 0.5);

const fn function(call: &'static str, limits: (f64, f64), exact: fn(Arguments) -> f64) -> Function {
    Function { call, limits, exact }
}

pub const FUNCTIONS: &[Function] = &[
    function("acos(x)", (2.0, 4.0), |a| a.x.acos()),
    function("acosh(x)", (2.0, 4.0), |a| acosh(a.x)),
    function("acospi(x)", (2.0, 5.0), |a| a.x.acos() / PI),
    function("asin(x)", (2.0, 4.0), |a| a.x.asin()),
    function("asinh(x)", (2.0, 4.0), |a| asinh(a.x)),
    function("asinpi(x)", (2.0, 5.0), |a| a.x.asin() / PI),
    function("atan(x)", (2.0, 5.0), |a| a.x.atan()),
    function("atanh(x)", (2.0, 5.0), |a| atanh(a.x)),
    function("atanpi(x)", (2.0, 5.0), |a| a.x.atan() / PI),
    function("atan2(y, x)", (2.0, 6.0), |a| a.y.atan2(a.x)),
    function("atan2pi(y, x)", (2.0, 6.0), |a| a.y.atan2(a.x) / PI),
    function("cbrt(x)", (2.0, 2.0), |a| a.x.cbrt()),
    function("ceil(x)", EXACT, |a| a.x.ceil()),
    function("copysign(x, y)", EXACT, |a| a.x.copysign(a.y)),
    function("cos(x)", (2.0, 4.0), |a| a.x.cos()),
    function("cosh(x)", (2.0, 4.0), |a| a.x.cosh()),
    function("cospi(x)", (2.0, 4.0), |a| cospi(a.x)),
    function("erf(x)", (4.0, 16.0), |a| erf(a.x)),
    function("erfc(x)", (4.0, 16.0), |a| erfc(a.x)),
    function("exp(x)", (2.0, 3.0), |a| a.x.exp()),
    function("exp2(x)", (2.0, 3.0), |a| a.x.exp2()),
    function("exp10(x)", (2.0, 3.0), |a| exp10(a.x)),
    function("expm1(x)", (2.0, 3.0), |a| a.x.exp_m1()),
    function("fabs(x)", EXACT, |a| a.x.abs()),
    function("fdim(x, y)", ROUNDED, |a| fdim(a.x, a.y)),
    function("floor(x)", EXACT, |a| a.x.floor()),
    function("fma(x, y, z)", ROUNDED, |a| a.x.mul_add(a.y, a.z)),
    // Either of two zeros is right, and adding zero makes them alike.
    function("fmax(x, y) + 0", EXACT, |a| a.x.max(a.y) + 0.0),
    function("fmin(x, y) + 0", EXACT, |a| a.x.min(a.y) + 0.0),
    function("maxmag(x, y) + 0", EXACT, |a| by_magnitude(a).map_or(a.x.max(a.y), |both| both.1) + 0.0),
    function("minmag(x, y) + 0", EXACT, |a| by_magnitude(a).map_or(a.x.min(a.y), |both| both.0) + 0.0),
    function("fmod(x, y)", EXACT, |a| a.x % a.y),
    function("fract(x, &w)", EXACT, fract),
    function("fract(x, &w), w", EXACT, |a| a.x.floor()),
    function("frexp(x, &k)", EXACT, |a| frexp(a.x, &mut 0)),
    function("frexp(x, &k), k", EXACT, |a| if a.x.is_finite() && a.x != 0.0 { logb(a.x) + 1.0 } else { 0.0 }),
    function("hypot(x, y)", (2.0, 4.0), |a| a.x.hypot(a.y)),
    function("ilogb(x)", EXACT, |a| if a.x.is_nan() { i32::MAX } else { logb(a.x) as i32 }.into()),
    function("ldexp(x, n)", ROUNDED, |a| ldexp(a.x, a.n)),
    // The specification sets no limit. Near the zeros at negative arguments, no relative one would hold.
    function("lgamma(fabs(x))", (2.0, 16.0), |a| lgamma_r(a.x.abs(), &mut 0)),
    function("lgamma_r(x, &k), k", EXACT, |a| gamma_sign(a.x)),
    function("log(x)", (2.0, 3.0), |a| a.x.ln()),
    function("log2(x)", (2.0, 3.0), |a| a.x.log2()),
    function("log10(x)", (2.0, 3.0), |a| a.x.log10()),
    function("log1p(x)", (2.0, 2.0), |a| a.x.ln_1p()),
    function("logb(x)", EXACT, |a| logb(a.x)),
    function(
        "w = x * y, k = mad(x, y, z) == fma(x, y, z), k || !islessgreater(mad(x, y, z), w + z)",
        EXACT,
        |_| 1.0,
    ),
    function("modf(x, &w)", EXACT, |a| modf(a.x, &mut 0.0)),
    function("modf(x, &w), w", EXACT, |a| a.x.trunc()),
    function("nan((Bits)n)", EXACT, |_| f64::NAN),
    function("nextafter(x, y)", EXACT, |a| a.format.next_after(a.x, a.y)),
    function("pow(x, y)", (4.0, 16.0), |a| a.x.powf(a.y)),
    function("pow(x, (T)3)", (4.0, 16.0), |a| a.x.powf(3.0)),
    function("pown(x, n)", (4.0, 16.0), |a| a.x.powf(a.n.into())),
    function("powr(x, y)", (4.0, 16.0), |a| powr(a.x, a.y)),
    function("remainder(x, y)", EXACT, |a| remainder(a.x, a.y)),
    function("remquo(x, y, &k), k", EXACT, |a| quotient_bits(a.x, a.y).into()),
    function("rint(x)", EXACT, |a| a.x.round_ties_even()),
    function("rootn(x, n)", (4.0, 16.0), |a| rootn(a.x, a.n)),
    function("round(x)", EXACT, |a| a.x.round()),
    function("rsqrt(x)", (1.0, 2.0), |a| 1.0 / a.x.sqrt()),
    function("sin(x)", (2.0, 4.0), |a| a.x.sin()),
    function("sincos(x, &w)", (2.0, 4.0), |a| a.x.sin()),
    function("sincos(x, &w), w", (2.0, 4.0), |a| a.x.cos()),
    function("sinh(x)", (2.0, 4.0), |a| a.x.sinh()),
    function("sinpi(x)", (2.0, 4.0), |a| sinpi(a.x)),
    function("sqrt(x)", ROUNDED, |a| a.x.sqrt()),
    function("tan(x)", (2.0, 5.0), |a| a.x.tan()),
    function("tanh(x)", (2.0, 5.0), |a| a.x.tanh()),
    function("tanpi(x)", (2.0, 6.0), |a| sinpi(a.x) / cospi(a.x)),
    function("tgamma(x)", (4.0, 16.0), |a| tgamma(a.x)),
    function("trunc(x)", EXACT, |a| a.x.trunc()),
];

fn sinpi(x: f64) -> f64 {
    if x.fract() == 0.0 {
        return 0.0_f64.copysign(x);
    }
    let turn = remainder(x, 2.0);
    (PI * turn.abs().min(1.0 - turn.abs())).sin().copysign(turn)
}

fn cospi(x: f64) -> f64 {
    (PI * (0.5 - remainder(x, 2.0).abs())).sin()
}

/// `x` and `y`, the one nearer to zero first, if one is.
fn by_magnitude(Arguments { x, y, .. }: Arguments) -> Option<(f64, f64)> {
    [(x, y), (y, x)].into_iter().find(|(small, large)| small.abs() < large.abs())
}

fn fract(Arguments { x, format, .. }: Arguments) -> f64 {
    if x == 0.0 || x.is_infinite() {
        return 0.0_f64.copysign(x);
    }
    format.round(x - x.floor()).clamp(0.0, format.next_after(1.0, 0.0))
}

fn gamma_sign(x: f64) -> f64 {
    let mut sign = 0;
    if x > 0.0 || x > x.floor() {
        lgamma_r(x, &mut sign);
    }
    sign.into()
}

fn powr(x: f64, y: f64) -> f64 {
    if (y * x.ln()).is_nan() { f64::NAN } else { x.abs().powf(y) }
}

/// The sign and the low seven bits of `x / y`, rounded to the nearest integer.
fn quotient_bits(x: f64, y: f64) -> i32 {
    let near = x.abs() % (128.0 * y.abs());
    let count = (near / y.abs() - remainder(near, y) / y.abs()).round() as i32 & 127;
    if x.is_sign_negative() == y.is_sign_negative() { count } else { -count }
}

fn rootn(x: f64, n: i32) -> f64 {
    if n == 0 || (x < 0.0 && n % 2 == 0) {
        return f64::NAN;
    }
    let (n_wide, magnitude) = (f64::from(n), x.abs());
    let mut root = magnitude.powf(1.0 / n_wide);
    if root.is_finite() && root != 0.0 {
        // The logarithm magnifies what the reciprocal lost.
        root += root * (magnitude.ln() * (-1.0 / n_wide).mul_add(n_wide, 1.0) / n_wide);
    }
    if n % 2 == 0 { root } else { root.copysign(x) }
}
