//! Conversions to floating-point types. A directed rounding takes the nearest number and, if that lies on
//! the wrong side, its neighbour.

#include "builtins.h"
#include "convert/rounding.h"

// `above` and `below` say where `nearest` lies from the exact number.
#define CORRECTIONS(T) \
    HELPER T step_outward(T x, int steps) { return AS(T, (SIGNED(T, ))(AS(SIGNED(T, ), x) + steps)); } \
    HELPER int direction(T x) { return AS(SIGNED(T, ), x) < 0 ? -1 : 1; } \
    HELPER T correct_rtp(T nearest, bool above, bool below) { \
        return step_outward(nearest, below ? direction(nearest) : 0); \
    } \
    HELPER T correct_rtn(T nearest, bool above, bool below) { \
        return step_outward(nearest, above ? -direction(nearest) : 0); \
    } \
    HELPER T correct_rtz(T nearest, bool above, bool below) { \
        return step_outward(nearest, -(direction(nearest) < 0 ? below : above)); \
    }

FLOAT_TYPES(CORRECTIONS)

#define EXACT(From, To) ROUNDINGS(BY_CAST, From, To)

#define FROM_WIDER_FLOAT(rounding, From, To) \
    BUILTIN To convert_##To##rounding(From x) { \
        To nearest = x; \
        return correct##rounding(nearest, nearest > x, nearest < x); \
    } \
    BY_COMPONENT(rounding, From, To)

// `MAX_OF(From)` rounds up to a number that would not convert back.
#define FROM_WIDER_INTEGER(rounding, From, To) \
    BUILTIN To convert_##To##rounding(From x) { \
        To nearest = x; \
        bool too_large = nearest == (To)MAX_OF(From); \
        From back = too_large ? x : (From)nearest; \
        return correct##rounding(nearest, too_large | (back > x), back < x); \
    } \
    BY_COMPONENT(rounding, From, To)

#define INEXACT(From, To, DIRECTED) \
    NEAREST_ROUNDINGS(BY_CAST, From, To) DIRECTED_ROUNDINGS(DIRECTED, From, To)

#define EXACT_FROM_SMALL_TYPES(To) \
    EXACT(char, To) EXACT(uchar, To) EXACT(short, To) EXACT(ushort, To) EXACT(half, To) EXACT(float, To)

EXACT_FROM_SMALL_TYPES(double)
EXACT(int, double)
EXACT(uint, double)
EXACT(double, double)
INEXACT(long, double, FROM_WIDER_INTEGER)
INEXACT(ulong, double, FROM_WIDER_INTEGER)

EXACT_FROM_SMALL_TYPES(float)
INEXACT(int, float, FROM_WIDER_INTEGER)
INEXACT(uint, float, FROM_WIDER_INTEGER)
INEXACT(long, float, FROM_WIDER_INTEGER)
INEXACT(ulong, float, FROM_WIDER_INTEGER)
INEXACT(double, float, FROM_WIDER_FLOAT)

EXACT(half, half)
INEXACT(float, half, FROM_WIDER_FLOAT)

// The CPU converts to `half` only from `float`. These give a `float` that rounds as `x` would: an integer
// that `float` cannot hold is far beyond `half`, and a `double` keeps its lost bits as an odd last bit.
#define STAND_IN(T) \
    HELPER float stand_in(T x) { return x; }
INTEGER_TYPES(STAND_IN)

HELPER float stand_in(double x) {
    float cut = convert_float_rtz(x);
    return as_float(as_int(cut) | (cut != x));
}

#define HALF_THROUGH_FLOAT(rounding, From) \
    BUILTIN half convert_half##rounding(From x) { return convert_half##rounding(stand_in(x)); } \
    BY_COMPONENT(rounding, From, half)
#define HALF_FROM(From) ROUNDINGS(HALF_THROUGH_FLOAT, From)

INTEGER_TYPES(HALF_FROM)
HALF_FROM(double)
