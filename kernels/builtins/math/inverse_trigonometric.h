//! Angles from ratios. `unit` is what a radian counts for, and `straight` what half a turn does.

HELPER real asin_series(real square) {
    IF_RELAXED_RETURN(relaxed_asin_polynomial(square));
    return asin_polynomial(square);
}

/// `asin(|x|)` up to one half, and `acos(|x|) / 2` beyond.
HELPER real small_arc(real x) {
    real a = fabs(x), square = a > 0.5f ? mad(a, (real)-0.5, (real)0.5) : a * a;
    real sine = a > 0.5f ? sqrt(square) : a;
    return mad(sine * square, asin_series(square), sine);
}

HELPER real arc_sine(real x, real unit, real straight) {
    real arc = small_arc(x) * unit;
    return copysign(fabs(x) > 0.5f ? mad(arc, -2, straight / 2) : arc, x);
}

HELPER real arc_cosine(real x, real unit, real straight) {
    real arc = copysign(small_arc(x) * unit, x);
    return fabs(x) > 0.5f ? mad(arc, 2, x < 0 ? straight : 0) : straight / 2 - arc;
}

HELPER real atan_series(real square) {
    IF_RELAXED_RETURN(relaxed_atan_polynomial(square));
    return atan_polynomial(square);
}

HELPER real atan_up_to_one(real t) { return mad(t * (t * t), atan_series(t * t), t); }

/// `shortfall` is what rounding has taken from `straight`.
HELPER real arc_tangent(real x, real unit, real straight, real shortfall) {
    real a = fabs(x), arc = atan_up_to_one(a > 1 ? 1 / a : a) * unit;
    return copysign(a > 1 ? straight / 2 - (arc - shortfall / 2) : arc, x);
}

HELPER real direction(real y, real x, real unit, real straight) {
    real across = fabs(x), up = fabs(y);
    bool is_steep = up > across;
    real arc = atan_up_to_one((is_steep ? across : up) / (is_steep ? up : across)) * unit;
    // Two zeros and two infinities have no ratio.
    arc = up == across ? (up == 0 ? 0 : straight / 4) : arc;
    arc = is_steep ? straight / 2 - arc : arc;
    return copysign(signbit(x) ? straight - arc : arc, y);
}

#define RADIANS (real)1, (real)M_PI
#define HALF_TURNS (real)M_1_PI, (real)1

BUILTIN real asin(real x) { return arc_sine(x, RADIANS); }
BUILTIN real acos(real x) { return arc_cosine(x, RADIANS); }
BUILTIN real atan(real x) { return arc_tangent(x, RADIANS, PI_1); }
BUILTIN real atan2(real y, real x) { return direction(y, x, RADIANS); }

BUILTIN real asinpi(real x) { return arc_sine(x, HALF_TURNS); }
BUILTIN real acospi(real x) { return arc_cosine(x, HALF_TURNS); }
BUILTIN real atanpi(real x) { return arc_tangent(x, HALF_TURNS, (real)0); }
BUILTIN real atan2pi(real y, real x) { return direction(y, x, HALF_TURNS); }
