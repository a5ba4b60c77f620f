//! Conversions between integer types, where the rounding mode means nothing.

#include "builtins.h"
#include "convert/rounding.h"

// The range that both types hold.
#define LOWEST(A, B) ((long)MIN_OF(A) > (long)MIN_OF(B) ? (long)MIN_OF(A) : (long)MIN_OF(B))
#define HIGHEST(A, B) ((ulong)MAX_OF(A) < (ulong)MAX_OF(B) ? (ulong)MAX_OF(A) : (ulong)MAX_OF(B))

#define SATURATING(N, rounding, From, To) \
    BUILTIN To##N convert_##To##N##_sat##rounding(From##N x) { \
        x = __builtin_elementwise_max(x, (From##N)(From)LOWEST(From, To)); \
        x = __builtin_elementwise_min(x, (From##N)(From)HIGHEST(From, To)); \
        return CAST(To, N, x); \
    }

#define CONVERSION(rounding, From, To) BY_CAST(rounding, From, To) ALL_WIDTHS(SATURATING, rounding, From, To)
#define CONVERSIONS(From, To) ROUNDINGS(CONVERSION, From, To)

INTEGER_TYPES(CONVERSIONS, char)
INTEGER_TYPES(CONVERSIONS, uchar)
INTEGER_TYPES(CONVERSIONS, short)
INTEGER_TYPES(CONVERSIONS, ushort)
INTEGER_TYPES(CONVERSIONS, int)
INTEGER_TYPES(CONVERSIONS, uint)
INTEGER_TYPES(CONVERSIONS, long)
INTEGER_TYPES(CONVERSIONS, ulong)
