//! Conversions from floating-point to integer types: round to a whole number, saturate, then cut.

#include "builtins.h"
#include "convert/rounding.h"

#define ROUND(x) (x)
#define ROUND_rtz(x) (x)
#define ROUND_rte __builtin_elementwise_roundeven
#define ROUND_rtp __builtin_elementwise_ceil
#define ROUND_rtn __builtin_elementwise_floor

// Each comparison with its choice is one instruction. The first gives the lower bound for a NaN.
#define SATURATE(To, From, digits) \
    HELPER To saturate_##To(From x) { \
        const From lowest = MIN_OF(To), highest = (From)MAX_OF(To); \
        From bounded = x > lowest ? x : lowest; \
        To result; \
        if (BITS(To) <= digits) \
            result = bounded < highest ? bounded : highest; \
        else /* `highest` was rounded up, out of range. */ \
            result = bounded < highest ? (To)bounded : MAX_OF(To); \
        return IS_SIGNED(To) && x != x ? 0 : result; \
    }

INTEGER_TYPES(SATURATE, float, FLT_MANT_DIG)
INTEGER_TYPES(SATURATE, double, DBL_MANT_DIG)

// The work is done in the type `Via`, which holds every `From`.
#define PLAIN(N, rounding, From, Via, To) \
    BUILTIN To##N convert_##To##N##rounding(From##N x) { \
        return CAST(To, N, ROUND##rounding(CAST(Via, N, x))); \
    }
#define CONVERSION(rounding, From, Via, To) \
    ALL_WIDTHS(PLAIN, rounding, From, Via, To) \
    BUILTIN To convert_##To##_sat##rounding(From x) { return saturate_##To(ROUND##rounding((Via)x)); } \
    BY_COMPONENT(_sat##rounding, From, To)
#define CONVERSIONS(To, From, Via) ROUNDINGS(CONVERSION, From, Via, To)

INTEGER_TYPES(CONVERSIONS, half, float)
INTEGER_TYPES(CONVERSIONS, float, float)
INTEGER_TYPES(CONVERSIONS, double, double)
