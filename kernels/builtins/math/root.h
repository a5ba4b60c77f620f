//! Square roots, cube roots and `hypot`.

BUILTIN real sqrt(real x) { return __builtin_elementwise_sqrt(x); }
BUILTIN real rsqrt(real x) { return 1 / sqrt(x); }

/// `a^(-1/3)` to 3.5%: a number's bits are nearly its logarithm.
HELPER real guess_inverse_cbrt(real a) {
    int top_bits = as_word(a) >> (BITS(real) - 32);
    int guess = mad((float)top_bits, -1.0f / 3, PICK(0x1p23f, 0x1p20f) * (4.0f / 3) * (BIAS - 0.0497f));
    return as_real((word)guess << (BITS(real) - 32));
}

/// With `h = 1 - a r^3`, the inverse cube root is `r (1 - h)^(-1/3)`. A step sums that series' start.
BUILTIN real cbrt(real x) {
    bool is_tiny = fabs(x) < MIN_NORMAL;
    real a = fabs(is_tiny ? x * DENORMAL_SCALE : x), r = guess_inverse_cbrt(a);
#pragma unroll
    for (int step = 0; step < PICK(1, 2); step++) {
        real h = mad(-a * r, r * r, 1);
        r = mad(r * h, mad(mad(h, (real)14 / 81, (real)2 / 9), h, (real)1 / 3), r);
    }
    real root = a * r * r, h = mad(-root, r, 1);
    root = mad(root * h, (real)2 / 3, root);
    return a == INFINITY ? x : copysign(is_tiny ? root * PICK(0x1p-8f, 0x1p-18) : root, x);
}

BUILTIN real hypot(real x, real y) {
    real square = mad(x, x, y * y);
    if (RARELY(!is_finite_from(PICK(0x1p-100f, 0x1p-960), square))) {
        const real up = PICK(0x1p90f, 0x1p600), down = 1 / up;
        real scale = square < 1 ? up : down, a = x * scale, b = y * scale;
        return isinf(x) || isinf(y) ? INFINITY : sqrt(mad(a, a, b * b)) * (square < 1 ? down : up);
    }
    return sqrt(square);
}
