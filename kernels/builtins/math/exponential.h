//! Exponentials: a power of two times a polynomial of what remains. None of them branches.

/// Past two to this power every result is zero or infinite, yet it is the product of two normal numbers.
#define EXP2_LIMIT (2 * BIAS - 8)
#define EXP_LIMIT ((real)(EXP2_LIMIT * M_LN2))

/// Takes the nearest multiple of `high + low` off `x`. The count has `bias` added.
HELPER Reduced reduce(real x, real high, real low, int bias) {
    real rounded = mad(x, 1 / (high + low), ROUNDER + bias), n = rounded - (ROUNDER + bias);
    return (Reduced){mad(n, -low, mad(n, -high, x)), as_word(rounded)};
}

HELPER Reduced reduce_by_ln2(real x, int bias) { return reduce(x, LN2_0, LN2_1, bias); }

/// `(1 + rest * polynomial) * 2^(count - 2 * BIAS)`. With two factors, overflow and denormals come out right.
HELPER real assemble_power(Reduced x, real polynomial) {
    real first = from_exponent(x.count >> 1), second = as_real((x.count << FRACTION_BITS) - as_word(first));
    return mad(x.rest, polynomial, 1) * first * second;
}

BUILTIN real exp(real x) {
    IF_RELAXED_RETURN(native_exp(x));
    Reduced reduced = reduce_by_ln2(within(x, EXP_LIMIT), 2 * BIAS);
    return assemble_power(reduced, exp_polynomial(reduced.rest));
}

/// The low part is ignored, even if it is a NaN, where the high part is out of range.
HELPER real exp_of_sum(Sum x) {
    Reduced reduced = reduce_by_ln2(within(x.high, EXP_LIMIT), 2 * BIAS);
    reduced.rest += fabs(x.high) < EXP_LIMIT ? x.low : 0;
    return assemble_power(reduced, exp_polynomial(reduced.rest));
}

BUILTIN real exp2(real x) {
    IF_RELAXED_RETURN(native_exp2(x));
    x = within(x, (real)EXP2_LIMIT);
    real rounded = x + (ROUNDER + 2 * BIAS), rest = x - (rounded - (ROUNDER + 2 * BIAS));
    return assemble_power((Reduced){rest, as_word(rounded)}, exp2_polynomial(rest));
}

BUILTIN real exp10(real x) {
    IF_RELAXED_RETURN(native_exp10(x));
    Reduced reduced = reduce(within(x, EXP2_LIMIT * LOG10_2_0), LOG10_2_0, LOG10_2_1, 2 * BIAS);
    return assemble_power(reduced, exp10_polynomial(reduced.rest));
}

/// `(e^x - 1) / 2^shift`, where `e^x / 2^shift` is normal.
HELPER real scaled_expm1(real x, int shift) {
    Reduced reduced = reduce_by_ln2(x, BIAS - shift);
    real r = reduced.rest, scale = from_exponent(reduced.count);
    return mad(mad(r * r, expm1_polynomial(r), r), scale, scale - from_exponent((word)(BIAS - shift)));
}

/// Beyond this, `e^-x` vanishes beside 1.
#define EXP_NEGLIGIBLE PICK(18.0f, 38.0)

BUILTIN real expm1(real x) {
    real in_range = at_least(at_most(x, PICK(89.0f, 710.0)), -EXP_NEGLIGIBLE);
    return fabs(x) < EPSILON / 4 ? x : 2 * scaled_expm1(in_range, 1);
}
