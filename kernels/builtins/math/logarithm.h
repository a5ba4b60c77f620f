//! Logarithms: the exponent plus a series in the fraction.

#define Parts JOIN(Parts_, real)

/// The number `2^exponent * (1 + fraction)`, with the second factor between `sqrt(1/2)` and `sqrt(2)`.
typedef struct {
    real exponent, fraction;
} Parts;

HELPER Parts split_normal(real x) {
    signed_word offset = as_word(x) - as_word(M_SQRT1_2);
    return (Parts){to_real(offset >> FRACTION_BITS), as_real(as_word(x) - (offset & ~FRACTION_MASK)) - 1};
}

/// `usual`, unless the logarithm of `x` is infinite or a NaN.
HELPER real or_special_log(real usual, real x) {
    return x == 0 ? -INFINITY : x < 0 ? NAN : x < INFINITY ? usual : x;
}

/// Where the logarithm is not finite, the exponent is that logarithm, and so carries it to the result.
HELPER Parts split(real x) {
    Parts parts = split_normal(x);
    if (RARELY(!is_finite_from(MIN_NORMAL, x))) {
        parts = split_normal(x * DENORMAL_SCALE);
        parts.exponent = or_special_log(parts.exponent - DENORMAL_SHIFT, x);
    }
    return parts;
}

/// `log(1 + f)` is `f + factor * series`.
HELPER real log_series(real f, private real *factor) {
#if IS_FLOAT
    *factor = f * f;
    return log1p_polynomial(f);
#else
    // A polynomial in `f` would need 20 terms. This is `2 atanh(s)`, where `2 s = f - s f`.
    real s = f / (2 + f), square = s * s;
    *factor = s;
    return mad(2 * square, atanh_polynomial(square), -f);
#endif
}

HELPER real log_of_fraction(real f) {
    real factor, series = log_series(f, &factor);
    return mad(factor, series, f);
}

BUILTIN real log(real x) {
    IF_RELAXED_RETURN(native_log(x));
    Parts parts = split(x);
    return mad(parts.exponent, (real)M_LN2, log_of_fraction(parts.fraction));
}

BUILTIN real log2(real x) {
    IF_RELAXED_RETURN(native_log2(x));
    Parts parts = split(x);
    return mad(log_of_fraction(parts.fraction), (real)M_LOG2E, parts.exponent);
}

BUILTIN real log10(real x) {
    IF_RELAXED_RETURN(native_log10(x));
    Parts parts = split(x);
    real factor, series = log_series(parts.fraction, &factor);
    real of_fraction = mad(parts.fraction, (real)M_LOG10E, factor * (real)M_LOG10E * series);
    // Both pieces are positive, so an infinite exponent stays infinite.
    return mad(parts.exponent, LOG10_2_0, mad(parts.exponent, LOG10_2_1, of_fraction));
}

BUILTIN real log1p(real x) {
    real sum = 1 + x, lost = (x - (sum - 1)) / sum;
    Parts parts = split_normal(sum);
    real factor, series = log_series(parts.fraction, &factor);
    real result = mad(parts.exponent, (real)M_LN2, parts.fraction + mad(factor, series, lost));
    if (RARELY(!is_finite_from(MIN_NORMAL, sum))) return or_special_log(result, sum);
    return copysign(result, x);
}

/// The logarithm with 5 more bits than a `float` or 10 more than a `double`, which `exp` of a multiple needs.
HELPER Sum log_as_sum(real x) {
    Parts parts = split(x);
    // The fraction's logarithm is `2 atanh(s / 2)`, or `s + s^3 / 12 + ...`.
    real f = parts.fraction, inverse = 1 / mad(f, (real)0.5, 1), s = f * inverse;
    real s_low = minus_product(f - s, 0.5f * s, f) * inverse;
    real quarter_square = 0.25f * s * s;
    real small = mad(s_low, quarter_square, s_low);
#if IS_FLOAT
    real tail = s * quarter_square * atanh_polynomial(quarter_square), rough = s + tail;
#else
    Sum cubic = times(times(exact_product(s, s), s), 1.0 / 12);
    // That constant falls short of a twelfth by one part in 2^54.
    small += mad(cubic.high, 0x1p-54, cubic.low);
    small = mad(s * quarter_square * quarter_square, atanh_tail_polynomial(quarter_square), small);
    real tail = cubic.high, rough = s + (tail + small);
#endif
    real high = mad(parts.exponent, (real)M_LN2, rough);
    // Each term nearly cancels the sum before it, so nothing is lost.
    return (Sum){high, mad(parts.exponent, LN2_0, -high) + s + tail + mad(parts.exponent, LN2_1, small)};
}
