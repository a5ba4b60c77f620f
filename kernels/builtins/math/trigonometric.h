//! Sines, cosines and tangents: a multiple of pi or pi / 2 comes off, and a polynomial does the rest.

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

/// The rest and the count of quarter turns of any angle, from its exact products with the pieces of 2 / pi.
/// All lanes read the same piece. A `double` is multiplied in two halves, and needs a sum of two words.
OUT_OF_LINE real2 reduce_any(real x) {
    const uint halves = PICK(1, 2), pieces = PICK(8, 48);
    double scaled = x * 0x1p-256, count = 0;
    Sum_double sum = {0, 0};
#pragma nounroll
    for (uint i = 0; i < halves * pieces; i++) {
        double term = (i % halves ? scaled - upper_half(scaled) : upper_half(scaled)) * TWO_OVER_PI[i / halves];
        Sum_double added = exact_sum(sum.high, mad(rint(0.25 * term), -4.0, term));
        double whole = rint(added.high), rest = added.high - whole;
        count += whole;
        sum = IS_FLOAT ? (Sum_double){rest, 0} : exact_sum(rest, added.low + sum.low);
    }
    return (real2)((real)(sum.high * M_PI_2), (real)count + ROUNDER);
}

HELPER Reduced reduce_huge(real x) {
    real2 both = reduce_any(x);
    return (Reduced){both.x, as_word(both.y)};
}

HELPER Reduced reduce_to_octant(real x) {
    Reduced reduced = reduce_moderate(x);
    if (RARELY(fabs(x) > MODERATE_ANGLE)) reduced = reduce_huge(x);
    return reduced;
}

/// An angle within pi / 2 of zero that has the sine of the moderate `x + quarters * pi / 2`, for 0 or 1 quarters.
HELPER real fold_moderate(real x, int quarters) {
    real rounded = quarters ? mad(x, (real)M_1_PI, (real)0.5) + ROUNDER : mad(x, (real)M_1_PI, ROUNDER);
    return negate_if_odd(minus_pi_times(x, rounded - ROUNDER - 0.5f * quarters), as_word(rounded));
}

/// The same for an angle that quarter turns have come off.
HELPER real fold_octant(Reduced x, int quarters) {
    word count = x.count + quarters;
    return negate_if_odd(count & 1 ? (real)M_PI_2 - fabs(x.rest) : x.rest, count >> 1);
}

HELPER real sin_of_folded(real r) { return mad(r * (r * r), sin_polynomial(r * r), r); }

HELPER real shifted_sin(real x, int quarters) {
    real folded = fold_moderate(x, quarters);
    if (RARELY(fabs(x) > MODERATE_ANGLE)) folded = fold_octant(reduce_huge(x), quarters);
    return sin_of_folded(folded);
}

/// Sums lose the sign of a zero, which an odd function keeps.
HELPER real or_zero(real result, real x) { return x == 0 ? x : result; }

BUILTIN real sin(real x) {
    IF_RELAXED_RETURN(native_sin(x));
    return or_zero(shifted_sin(x, 0), x);
}

BUILTIN real cos(real x) {
    IF_RELAXED_RETURN(native_cos(x));
    return shifted_sin(x, 1);
}

HELPER real sin_and_cos(Reduced x, private real *cosine) {
    real r = x.rest, square = r * r;
    real s = mad(r * square, octant_sin_polynomial(square), r), c = mad(square, octant_cos_polynomial(square), 1);
    bool is_swapped = x.count & 1;
    *cosine = negate_if_odd(is_swapped ? -s : c, x.count >> 1);
    return negate_if_odd(is_swapped ? c : s, x.count >> 1);
}

HELPER real tangent(Reduced x) {
    x.count &= 1;
    real cosine, sine = sin_and_cos(x, &cosine);
    return sine / cosine;
}

BUILTIN real sincos(real x, private real *cosine) {
    IF_RELAXED_RETURN((*cosine = native_cos(x), native_sin(x)));
    return or_zero(sin_and_cos(reduce_to_octant(x), cosine), x);
}

BUILTIN real tan(real x) {
    IF_RELAXED_RETURN(native_tan(x));
    return or_zero(tangent(reduce_to_octant(x)), x);
}

/// `x` less the nearest even integer, exactly.
HELPER real within_one_turn(real x) { return mad(rint(0.5f * x), -2, x); }

BUILTIN real sinpi(real x) {
    real turn = within_one_turn(x), a = fabs(turn);
    real sine = copysign(sin_of_folded((real)M_PI * at_most(a, 1 - a)), turn);
    return sine == 0 ? copysign(sine, x) : sine;
}

BUILTIN real cospi(real x) {
    real a = fabs(within_one_turn(x));
    // The polynomial is within the limit at the peaks, but they are meant to be exact.
    return a == rint(a) ? 1 - 2 * a : sin_of_folded((real)M_PI * (0.5f - a));
}

BUILTIN real tanpi(real x) {
    real turn = within_one_turn(fabs(x)), rounded = turn + ROUNDER / 2, rest = turn - (rounded - ROUNDER / 2);
    Reduced reduced = {(real)M_PI * rest, as_word(rounded)};
    // Zeros and poles take turns in sign.
    real exact = negate_if_odd(reduced.count & 1 ? (real)INFINITY : 0, reduced.count >> 1);
    return times_sign_of(rest == 0 ? exact : tangent(reduced), x);
}
