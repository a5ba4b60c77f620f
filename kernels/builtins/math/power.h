//! Powers and roots: `exp(y * log(x))` with the product in extra precision, or a few multiplications.
//!
//! The value of the exponent chooses the method, not whether it is a constant. So a constant exponent
//! leaves only its multiplications, and a kernel gives the same bits whatever its variant knows.

/// Each factor adds up to 1 ulp, and each factor of a reciprocal 2, toward a limit of 16.
HELPER bool is_small_exponent(real y) { return (y == rint(y)) & (fabs(y - 4) <= 12); }

HELPER real small_power(real x, int n) {
    real base = n < 0 ? 1 / x : x, power = 1;
    uint count = abs(n);
#pragma unroll
    for (uint bit = 1; bit <= 16; bit *= 2) {
        power = count & bit ? power * base : power;
        base *= base;
    }
    return power;
}

/// Infinities and NaNs pass through the logarithm and the product just as `powr` is specified.
BUILTIN real powr(real x, real y) {
    IF_RELAXED_RETURN(native_powr(x, y));
    return exp_of_sum(times(log_as_sum(x), y));
}

HELPER real power_of_magnitude(real x, Sum y) {
    IF_RELAXED_RETURN(native_powr(fabs(x), y.high));
    Sum logarithm = log_as_sum(fabs(x)), product = times(logarithm, y.high);
    return exp_of_sum((Sum){product.high, mad(logarithm.high, y.low, product.low)});
}

BUILTIN real pow(real x, real y) {
    if (RARELY(is_small_exponent(y))) return small_power(x, (int)y);
    if (RARELY(y == 0.5f)) return x == -INFINITY ? INFINITY : sqrt(x + 0);
    real power = powr(fabs(x), y);
    if (RARELY(signbit(x) | (x == 1))) {
        bool is_integer = y == rint(y), is_odd = is_integer && 0.5f * y != rint(0.5f * y);
        if (!is_integer && x < 0 && isfinite(x)) return NAN;
        power = fabs(x) == 1 ? 1 : power;
        return is_odd && signbit(x) ? -power : power;
    }
    return power;
}

BUILTIN real pown(real x, int n) {
    if (is_small_exponent((real)n)) return small_power(x, n);
    // A `float` cannot hold every `int`.
    Sum y = {n, PICK((real)(n & ~255) - (real)n + (real)(n & 255), 0)};
    real power = power_of_magnitude(x, y);
    return n & 1 ? copysign(power, x) : power;
}

BUILTIN real rootn(real x, int n) {
    real inverse = 1 / (real)n;
    real root = power_of_magnitude(x, (Sum){inverse, minus_product((real)1, inverse, (real)n) * inverse});
    return n & 1 ? copysign(root, x) : n == 0 || x < 0 ? NAN : root;
}
