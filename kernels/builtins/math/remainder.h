//! Exact remainders, by long division with digits as wide as one division gives.

#define DIGIT_BASE PICK(0x1p22f, (__ferrocl_has_fma() ? 0x1p50 : 0x1p25))

/// Divides `a` by a positive `b`, where the quotient is under `DIGIT_BASE`.
HELPER Reduced divide_once(real a, real b) {
    real quotient = trunc(a / b);
    real rest = a < b ? a : minus_product(a, quotient, b);
    bool was_rounded_up = rest < 0;
    return (Reduced){was_rounded_up ? rest + b : rest, as_word(quotient + ROUNDER) - was_rounded_up};
}

/// Takes multiples of `b` off `a` until one digit of the quotient is left.
OUT_OF_LINE real leave_one_digit(real a, real b) {
    if (!(a < INFINITY && b > 0)) return NAN;
    real divisor = b;
    while (divisor * DIGIT_BASE <= a) divisor *= DIGIT_BASE;
    for (; divisor > b; divisor *= 1 / DIGIT_BASE) a = divide_once(a, divisor).rest;
    return a;
}

/// Divides the magnitudes, toward zero. The count is the quotient's last digit.
HELPER Reduced divide_magnitudes(real x, real y) {
    real a = fabs(x), b = fabs(y);
    if (RARELY(!(a < b * DIGIT_BASE))) a = leave_one_digit(a, b);
    return divide_once(a, b);
}

BUILTIN real fmod(real x, real y) { return copysign(divide_magnitudes(x, y).rest, x); }

BUILTIN real remquo(real x, real y, private int *quotient) {
    Reduced down = divide_magnitudes(x, y);
    real to_next = fabs(y) - down.rest;
    bool goes_up = down.rest > to_next || (down.rest == to_next && (down.count & 1));
    int low_bits = isnan(down.rest) ? 0 : (down.count + goes_up) & 127;
    *quotient = signbit(x) == signbit(y) ? low_bits : -low_bits;
    return times_sign_of(goes_up ? -to_next : down.rest, x);
}

BUILTIN real remainder(real x, real y) {
    int quotient;
    return remquo(x, y, &quotient);
}
