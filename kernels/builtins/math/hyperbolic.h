//! The hyperbolic functions and their inverses.

/// `sinh(|x|)` for a `sign` of -1 and `cosh(x)` for 1, by the sum formulas on `n log(2) + r`.
HELPER real sinh_or_cosh(real x, real sign) {
    // All is halved until the end, so that the largest finite results do not overflow on the way.
    Reduced reduced = reduce_by_ln2(at_most(fabs(x), PICK(89.5f, 710.6)), BIAS - 2);
    real up = from_exponent(reduced.count);
    real down = as_real(max((signed_word)(2 * as_word(0.25f) - as_word(up)), (signed_word)0));
    real same = up + sign * down, other = up - sign * down;
    real r = reduced.rest, square = r * r;
    real sinh_r = mad(r * square, sinh_polynomial(square), r);
    real cosh_r_minus_1 = square * cosh_polynomial(square);
    return 2 * (same + mad(other, sinh_r, same * cosh_r_minus_1));
}

BUILTIN real sinh(real x) { return fabs(x) < EPSILON ? x : copysign(sinh_or_cosh(x, (real)-1), x); }
BUILTIN real cosh(real x) { return sinh_or_cosh(x, (real)1); }

BUILTIN real tanh(real x) {
    real growth = scaled_expm1(at_most(2 * fabs(x), EXP_NEGLIGIBLE + 1), 0);
    return copysign(growth / (growth + 2), x);
}

/// `log1p(usual)`, where `1 + usual` tends to `2 a` and may overflow for a large `a`.
HELPER real log1p_or_log_of_twice(real usual, real a) {
    bool is_large = a > 1 / EPSILON;
    return log1p(is_large ? a : usual) + (is_large ? (real)M_LN2 : 0);
}

BUILTIN real asinh(real x) {
    real a = fabs(x);
    return copysign(log1p_or_log_of_twice(mad(a, a / (1 + sqrt(mad(a, a, 1))), a), a), x);
}

BUILTIN real acosh(real x) {
    real t = x < 1 ? NAN : x - 1;
    return log1p_or_log_of_twice(t + sqrt(mad(t, t, 2 * t)), x);
}

BUILTIN real atanh(real x) { return copysign(0.5f * log1p(2 * fabs(x) / (1 - fabs(x))), x); }
