//! Sines, cosines and tangents: quarter turns come off, and two polynomials do the rest.
//!
//! One polynomial over half a turn would save two operations, but would let a sine exceed 1.

/// Up to here, a few pieces of pi are enough.
#define MODERATE_ANGLE PICK(0x1p17f, (__ferrocl_has_fma() ? 0x1p40 : 0x1p20))

/// `x - n * pi`, precise however small it is, for a moderate `x` and `n` the nearest multiple of 1 or 1/2.
HELPER real minus_pi_times(real x, real n) {
    if (__ferrocl_has_fma()) return fma(-n, PI_2, fma(-n, PI_1, fma(-n, PI_0, x)));
    return x - n * SHORT_PI_0 - n * SHORT_PI_1 - n * SHORT_PI_2 - n * SHORT_PI_3;
}

/// Takes quarter turns off a moderate angle.
HELPER Reduced reduce_moderate(real x) {
    real rounded = mad(x, (real)M_1_PI, ROUNDER / 2);
    return (Reduced){minus_pi_times(x, rounded - ROUNDER / 2), as_word(rounded)};
}

/// The rest and the count of quarter turns of a large angle, from exact products with the pieces of 2 / pi.
/// All lanes read the same piece. A `double` is multiplied in two halves, and needs a sum of two words.
OUT_OF_LINE real2 reduce_large(real x) {
    // No number comes nearer to a multiple of pi / 2 than 2^-30 (`float`) or 2^-62 (`double`).
    const uint halves = PICK(1, 2), bits_after_point = PICK(30, 62) + FRACTION_BITS + 4;
    uint exponent = (as_word(fabs(x)) >> FRACTION_BITS) - BIAS;
    double scaled = x * 0x1p-256, upper = upper_half(scaled), count = 0;
    Sum_double sum = {0, 0};
#pragma nounroll
    for (uint i = 0; i / halves * 24 < exponent + bits_after_point; i++) {
        double term = (i % halves ? scaled - upper : upper) * TWO_OVER_PI[i / halves];
        Sum_double added = exact_sum(sum.high, mad(rint(0.25 * term), -4.0, term));
        double whole = rint(added.high), rest = added.high - whole;
        count += whole;
        sum = IS_FLOAT ? (Sum_double){rest, 0} : exact_sum(rest, added.low + sum.low);
    }
    return (real2)((real)(sum.high * M_PI_2), (real)count + ROUNDER);
}

HELPER Reduced reduce_angle(real x) {
    Reduced reduced = reduce_moderate(x);
    if (RARELY(fabs(x) > MODERATE_ANGLE)) {
        real2 both = reduce_large(x);
        reduced = (Reduced){both.x, as_word(both.y)};
    }
    return reduced;
}

HELPER real sine(Reduced x) {
    real r = x.rest, square = r * r;
    real near_zero = mad(r * square, sin_polynomial(square), r);
    real near_peak = mad(square, cos_polynomial(square), 1);
    return negate_if_odd(x.count & 1 ? near_peak : near_zero, x.count >> 1);
}

HELPER real cosine(Reduced x) { return sine((Reduced){x.rest, x.count + 1}); }

HELPER real tangent(Reduced x) {
    real s = sine((Reduced){x.rest, 0}), c = cosine((Reduced){x.rest, 0});
    return (x.count & 1 ? -c : s) / (x.count & 1 ? s : c);
}

/// Sums lose the sign of a zero, which an odd function keeps.
HELPER real or_zero(real result, real x) { return x == 0 ? x : result; }

BUILTIN real sin(real x) {
    IF_RELAXED_RETURN(native_sin(x));
    return or_zero(sine(reduce_angle(x)), x);
}

BUILTIN real cos(real x) {
    IF_RELAXED_RETURN(native_cos(x));
    return cosine(reduce_angle(x));
}

BUILTIN real sincos(real x, private real *cos_x) {
    IF_RELAXED_RETURN((*cos_x = native_cos(x), native_sin(x)));
    Reduced reduced = reduce_angle(x);
    *cos_x = cosine(reduced);
    return or_zero(sine(reduced), x);
}

BUILTIN real tan(real x) {
    IF_RELAXED_RETURN(native_tan(x));
    return or_zero(tangent(reduce_angle(x)), x);
}

/// `x` less the nearest even integer, exactly.
HELPER real within_one_turn(real x) { return mad(rint(0.5f * x), -2, x); }

/// Takes quarter turns off the angle `|x| * pi`.
HELPER Reduced reduce_half_turns(real x) {
    real turn = within_one_turn(fabs(x)), rounded = turn + ROUNDER / 2;
    return (Reduced){(real)M_PI * (turn - (rounded - ROUNDER / 2)), as_word(rounded)};
}

// Adding zero makes a zero positive.
BUILTIN real sinpi(real x) { return times_sign_of(sine(reduce_half_turns(x)) + 0, x); }
BUILTIN real cospi(real x) { return cosine(reduce_half_turns(x)) + 0; }

/// The quotient gives zeros and poles their specified signs.
BUILTIN real tanpi(real x) { return sinpi(x) / cospi(x); }
