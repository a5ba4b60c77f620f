//! Functions with one right result: signs, rounding, choices, and the parts of a number.

BUILTIN real fabs(real x) { return __builtin_elementwise_abs(x); }
BUILTIN real copysign(real x, real sign) { return __builtin_elementwise_copysign(x, sign); }

BUILTIN real floor(real x) { return __builtin_elementwise_floor(x); }
BUILTIN real ceil(real x) { return __builtin_elementwise_ceil(x); }
BUILTIN real trunc(real x) { return __builtin_elementwise_trunc(x); }
BUILTIN real rint(real x) { return __builtin_elementwise_rint(x); }

/// Adding a full half would carry the number just under one half up to 1.
BUILTIN real round(real x) { return trunc(x + copysign(0.5f - EPSILON / 4, x)); }

BUILTIN real fmin(real x, real y) { return PICK(__builtin_fminf, __builtin_fmin)(x, y); }
BUILTIN real fmax(real x, real y) { return PICK(__builtin_fmaxf, __builtin_fmax)(x, y); }
BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }

BUILTIN real minmag(real x, real y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
BUILTIN real maxmag(real x, real y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }

BUILTIN real modf(real x, private real *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - *whole, x);
}

BUILTIN real fract(real x, private real *whole) {
    *whole = floor(x);
    return x == 0 || isinf(x) ? copysign((real)0, x) : at_most(x - *whole, 1 - EPSILON / 2);
}

BUILTIN real frexp(real x, private int *exponent) {
    bool is_tiny = fabs(x) < MIN_NORMAL, has_exponent = x != 0 && isfinite(x);
    word bits = as_word(is_tiny ? x * DENORMAL_SCALE : x);
    int biased = (bits & ~SIGN_BIT) >> FRACTION_BITS;
    *exponent = has_exponent ? biased - (BIAS - 1) - (is_tiny ? DENORMAL_SHIFT : 0) : 0;
    return has_exponent ? as_real((bits & ~as_word(INFINITY)) | as_word(0.5f)) : x;
}

BUILTIN int ilogb(real x) {
    int exponent;
    frexp(x, &exponent);
    return x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : isinf(x) ? INT_MAX : exponent - 1;
}

BUILTIN real logb(real x) { return x == 0 ? -INFINITY : isfinite(x) ? (real)ilogb(x) : fabs(x); }

/// Three factors span every exponent. The largest step comes last, so only it can round to a denormal.
BUILTIN real ldexp(real x, int n) {
    int last = clamp(n, 1 - BIAS, BIAS);
    int middle = clamp(n - last, 1 - BIAS, BIAS);
    int first = clamp(n - last - middle, 1 - BIAS, BIAS);
    return x * from_exponent((word)(first + BIAS)) * from_exponent((word)(middle + BIAS))
           * from_exponent((word)(last + BIAS));
}
