//! The cheaper functions of `float`. None of them branches, and denormals may count as zero.
//!
//! Relaxed math uses the `native_*` exponentials, logarithms and sines, so they meet its limits. `half_*`
//! have about half the bits, but the special cases of the full functions.

BUILTIN float native_divide(float x, float y) { return x / y; }
BUILTIN float native_recip(float x) { return 1 / x; }
BUILTIN float native_sqrt(float x) { return sqrt(x); }

/// Halving the bits gives a guess, and one step of high order refines it. The divider stays free.
BUILTIN float native_rsqrt(float x) {
    const uint offset = 0x1p23 * 1.5 * (BIAS - 0.045);
    float guess = as_float(offset - (as_uint(x) >> 1)), h = mad(-x * guess, guess, 1);
    return mad(guess * h, native_rsqrt_polynomial(h), guess);
}

/// The rest is from 0 to 1. The counts at the two ends make the factors zero and infinity.
HELPER Reduced split_at_floor(float x) {
    x = at_least(at_most(x, BIAS + 1.0f), (float)-BIAS);
    return (Reduced){x - floor(x), as_uint(floor(x) + (ROUNDER + BIAS))};
}

#define DEFINE_EXPONENTIALS(kind)                                                                         \
    BUILTIN float kind##_exp2(float x) {                                                                  \
        Reduced reduced = split_at_floor(x);                                                              \
        return mad(reduced.rest, kind##_exp2_polynomial(reduced.rest), 1) * from_exponent(reduced.count); \
    }                                                                                                     \
    BUILTIN float kind##_exp(float x) { return kind##_exp2(x * M_LOG2E_F); }                              \
    BUILTIN float kind##_exp10(float x) { return kind##_exp2(x * (float)(M_LN10 / M_LN2)); }

DEFINE_EXPONENTIALS(native)
DEFINE_EXPONENTIALS(half)

BUILTIN float native_log2(float x) {
    Parts parts = split_normal(x);
    float exponent = x < FLT_MIN ? -INFINITY : parts.exponent;
    return mad(parts.fraction, native_log2_polynomial(parts.fraction), exponent);
}

BUILTIN float native_log(float x) { return native_log2(x) * M_LN2_F; }
BUILTIN float native_log10(float x) { return native_log2(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }

/// Takes half turns off `x`, and gives the rest in half turns.
HELPER Reduced split_half_turns(float x) {
    float rounded = mad(x, M_1_PI_F, ROUNDER);
    // Clamped, so that an angle too large to have a fraction still gives a sine.
    return (Reduced){within(mad(x, M_1_PI_F, ROUNDER - rounded), 0.5f), as_uint(rounded)};
}

BUILTIN float native_sin(float x) {
    Reduced reduced = split_half_turns(x);
    return negate_if_odd(reduced.rest, reduced.count) * native_sinpi_polynomial(reduced.rest * reduced.rest);
}

BUILTIN float native_cos(float x) {
    Reduced reduced = split_half_turns(x);
    float square = reduced.rest * reduced.rest;
    return negate_if_odd(mad(square, native_cospi_polynomial(square), 1), reduced.count);
}

BUILTIN float native_tan(float x) { return native_sin(x) * (1 / native_cos(x)); }

BUILTIN float half_divide(float x, float y) { return x / y; }
BUILTIN float half_recip(float x) { return 1 / x; }
BUILTIN float half_sqrt(float x) { return sqrt(x); }
BUILTIN float half_rsqrt(float x) { return rsqrt(x); }

HELPER float flush_denormal(float x) { return fabs(x) < FLT_MIN ? 0 : x; }

BUILTIN float half_log2(float x) {
    Parts parts = split_normal(x);
    float usual = mad(parts.fraction, half_log2_polynomial(parts.fraction), parts.exponent);
    return or_special_log(usual, flush_denormal(x));
}

BUILTIN float half_log(float x) { return half_log2(x) * M_LN2_F; }
BUILTIN float half_log10(float x) { return half_log2(x) * (float)(M_LN2 / M_LN10); }

/// The exponent magnifies the error of the logarithm, so this takes the better one.
BUILTIN float half_powr(float x, float y) {
    return half_exp2(y * or_special_log(native_log2(x), flush_denormal(x)));
}

/// Angles outside the specified range count as zero, and infinite ones as NaN.
HELPER float bound_angle(float x) { return fabs(x) > 0x1p16f ? x - x : x; }

/// `sin(x + phase * pi)`, for a phase of 0 or 1/2, by one polynomial over half a turn.
HELPER float half_shifted_sin(float x, float phase) {
    x = bound_angle(x);
    float rounded = mad(x, M_1_PI_F, phase) + ROUNDER;
    float r = negate_if_odd(minus_pi_times(x, rounded - ROUNDER - phase), as_uint(rounded));
    return mad(r * (r * r), half_sin_polynomial(r * r), r);
}

BUILTIN float half_sin(float x) { return or_zero(half_shifted_sin(x, 0.0f), x); }
BUILTIN float half_cos(float x) { return x == 0 ? 1 : half_shifted_sin(x, 0.5f); }
BUILTIN float half_tan(float x) { return or_zero(tangent(reduce_moderate(bound_angle(x))), x); }
