//! The error and gamma functions.

// `libclc.txt` binds this name.
real JOIN(libclc_lgamma_, real)(real x);

/// One formula serves every argument, as the logarithm of `erfc` is smooth and matters less as it grows.
BUILTIN real erf(real x) {
    real a = at_most(fabs(x), PICK(4.0f, 6.0));
    return copysign(scaled_expm1(a * erf_polynomial(a), 0), x);
}

/// `erfc(a) e^(a^2)` falls like `1 / a`. With that taken out too, it is smooth in `(a - 3) / (a + 3)`.
BUILTIN real erfc(real x) {
    real a = at_most(fabs(x), PICK(10.5f, 27.5)), inverse = 1 / (a + 3);
    real tail = erfc_polynomial((a - 3) * inverse) * inverse * exp_of_sum(exact_product(-a, a));
    return a < EPSILON / 8 ? 1 : x < 0 ? 2 - tail : tail;
}

BUILTIN real lgamma(real x) { return JOIN(libclc_lgamma_, real)(x); }

BUILTIN real lgamma_r(real x, private int *sign) {
    real whole = floor(x);
    *sign = x > 0 ? 1 : !(x > whole) ? 0 : within_one_turn(whole) == 0 ? 1 : -1;
    return lgamma(x);
}

#if IS_FLOAT

BUILTIN float tgamma(float x) { return tgamma((double)x); }

#else

/// `log(gamma(z) / sqrt(2 pi))` by Stirling's series, for `z` from 4.
HELPER Sum stirling(Sum z) {
    Sum logarithm = log_as_sum(z.high), product = times(logarithm, z.high - 0.5);
    Sum leading = exact_sum(product.high, -z.high);
    double inverse = 1 / z.high, slope = mad(inverse, -0.5, logarithm.high);
    double small = mad(z.low, slope, leading.low + product.low);
    return exact_sum(leading.high, mad(inverse, stirling_polynomial(inverse * inverse), small));
}

/// Small arguments move up by `gamma(a + 1) = a gamma(a)`, and negative ones are reflected.
BUILTIN double tgamma(double x) {
    const double root_of_2_pi = 2 * M_SQRT2 / M_2_SQRTPI;
    double a = at_most(fabs(x), 200.0);
    Sum exponent = stirling(exact_sum(a, a < 4 ? 4.0 : 0.0));
    // The power comes in as two square roots, since it leaves the range of `double` before the result does.
    double root = exp_of_sum(times(exponent, copysign(0.5, x)));
    double steps = a < 4 ? (a + 1) * (a + 2) * (a + 3) : 1;
    double factor = x > 0 ? root_of_2_pi / (a < 4 ? a * steps : 1)
                          : root_of_2_pi / 2 * steps / (sinpi(x) * (a < 4 ? 1 : a));
    return a < 0x1p-60 ? 1 / x : x < 0 && x == rint(x) ? NAN : root * factor * root;
}

#endif
