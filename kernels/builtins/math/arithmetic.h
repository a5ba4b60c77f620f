//! The steps that the functions are made of: products, sums in twice the precision, and bit patterns.

/// A number held as two, for twice the precision.
typedef struct {
    real high, low;
} Sum;

/// What remains of an argument once a number of periods is taken off. Only the count's low bits matter.
typedef struct {
    real rest;
    word count;
} Reduced;

BUILTIN real fma(real a, real b, real c) { return __builtin_elementwise_fma(a, b, c); }

/// Fused exactly if the CPU has the instruction.
BUILTIN real mad(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
}

// Unlike `fmin` and `fmax`, these two keep a NaN and are one instruction.
HELPER real at_most(real x, real limit) { return x > limit ? limit : x; }
HELPER real at_least(real x, real limit) { return x < limit ? limit : x; }

HELPER real within(real x, real limit) { return at_least(at_most(x, limit), -limit); }

/// `low <= x && x < infinity` for a positive `low`, in one comparison.
HELPER bool is_finite_from(real low, real x) {
    return as_word(x) - as_word(low) < as_word(INFINITY) - as_word(low);
}

/// Two to the power `biased - BIAS`, from the low bits of `biased`.
HELPER real from_exponent(word biased) { return as_real(biased << FRACTION_BITS); }

HELPER real negate_if_odd(real x, word count) { return as_real(as_word(x) ^ (count << (BITS(real) - 1))); }

HELPER real times_sign_of(real x, real sign) { return as_real(as_word(x) ^ (as_word(sign) & SIGN_BIT)); }

/// Converts a small integer. Many processors have no vector instruction that converts 64 bits.
HELPER real to_real(signed_word n) { return PICK(n, as_real(as_word(ROUNDER) + n) - ROUNDER); }

HELPER real upper_half(real x) { return as_real(as_word(x) & ~(word)0 << PICK(12, 27)); }

/// `c - a * b` with no error from the product, where `c` is near the product.
HELPER real minus_product(real c, real a, real b) {
    if (__ferrocl_has_fma()) return fma(-a, b, c);
    if (IS_FLOAT) return c - (double)a * b;
    real a_high = upper_half(a), a_low = a - a_high;
    real b_high = upper_half(b), b_low = b - b_high;
    return c - a_high * b_high - a_high * b_low - a_low * b_high - a_low * b_low;
}

HELPER Sum exact_product(real a, real b) { return (Sum){a * b, -minus_product(a * b, a, b)}; }

HELPER Sum times(Sum a, real b) {
    Sum product = exact_product(a.high, b);
    return (Sum){product.high, mad(a.low, b, product.low)};
}

HELPER Sum exact_sum(real a, real b) {
    real sum = a + b, from_b = sum - a;
    return (Sum){sum, (a - (sum - from_b)) + (b - from_b)};
}
