//! Integer functions. Arithmetic that may wrap is done in the unsigned type.

#include "builtins.h"

#define TO_UNSIGNED(T, N, value) AS(UNSIGNED(T, N), value)

#define SIGNED_ABS(N, T) \
    BUILTIN UNSIGNED(T, N) abs(T##N x) { return TO_UNSIGNED(T, N, __builtin_elementwise_abs(x)); }
#define UNSIGNED_ABS(N, T) \
    BUILTIN T##N abs(T##N x) { return x; }

#define FUNCTIONS(N, T) \
    BUILTIN UNSIGNED(T, N) abs_diff(T##N x, T##N y) { \
        return TO_UNSIGNED(T, N, __builtin_elementwise_max(x, y)) \
             - TO_UNSIGNED(T, N, __builtin_elementwise_min(x, y)); \
    } \
    BUILTIN T##N add_sat(T##N x, T##N y) { return __builtin_elementwise_add_sat(x, y); } \
    BUILTIN T##N sub_sat(T##N x, T##N y) { return __builtin_elementwise_sub_sat(x, y); } \
    BUILTIN T##N hadd(T##N x, T##N y) { return (x & y) + ((x ^ y) >> (T)1); } \
    BUILTIN T##N rhadd(T##N x, T##N y) { return (x | y) - ((x ^ y) >> (T)1); } \
    BUILTIN T##N clz(T##N x) { return __builtin_elementwise_clzg(x, (T##N)BITS(T)); } \
    BUILTIN T##N ctz(T##N x) { return __builtin_elementwise_ctzg(x, (T##N)BITS(T)); } \
    BUILTIN T##N popcount(T##N x) { return __builtin_elementwise_popcount(x); } \
    BUILTIN T##N rotate(T##N x, T##N count) { return __builtin_elementwise_fshl(x, x, count); } \
    BUILTIN T##N mad_hi(T##N a, T##N b, T##N c) { \
        UNSIGNED(T, N) sum = TO_UNSIGNED(T, N, mul_hi(a, b)) + TO_UNSIGNED(T, N, c); \
        return AS(T##N, sum); \
    }

SIGNED_TYPES(EACH_WIDTH, SIGNED_ABS)
UNSIGNED_TYPES(EACH_WIDTH, UNSIGNED_ABS)
INTEGER_TYPES(EACH_WIDTH, FUNCTIONS)

// `Wide` has twice the bits of `T`, and its sign.
#define WIDENING(N, T, Wide) \
    BUILTIN T##N mul_hi(T##N x, T##N y) { \
        return CAST(T, N, CAST(Wide, N, x) * CAST(Wide, N, y) >> (Wide)BITS(T)); \
    } \
    BUILTIN T##N mad_sat(T##N a, T##N b, T##N c) { \
        Wide##N exact = CAST(Wide, N, a) * CAST(Wide, N, b) + CAST(Wide, N, c); \
        return convert_##T##N##_sat(exact); \
    } \
    BUILTIN Wide##N upsample(T##N high, UNSIGNED(T, N) low) { \
        return CAST(Wide, N, high) << (Wide)BITS(T) | CAST(Wide, N, low); \
    }

ALL_WIDTHS(WIDENING, char, short)
ALL_WIDTHS(WIDENING, uchar, ushort)
ALL_WIDTHS(WIDENING, short, int)
ALL_WIDTHS(WIDENING, ushort, uint)
ALL_WIDTHS(WIDENING, int, long)
ALL_WIDTHS(WIDENING, uint, ulong)

BUILTIN long mul_hi(long x, long y) { return __ferrocl_smul_hi(x, y); }
BUILTIN ulong mul_hi(ulong x, ulong y) { return __ferrocl_umul_hi(x, y); }

BUILTIN long mad_sat(long a, long b, long c) {
    ulong low = (ulong)a * b + c;
    long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    bool fits = high == (long)low >> 63;
    return fits ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}

BUILTIN ulong mad_sat(ulong a, ulong b, ulong c) { return mul_hi(a, b) ? ULONG_MAX : add_sat(a * b, c); }

VECTORIZE_2(long, mul_hi, long, long)
VECTORIZE_2(ulong, mul_hi, ulong, ulong)
VECTORIZE_3(long, mad_sat, long, long, long)
VECTORIZE_3(ulong, mad_sat, ulong, ulong, ulong)

// A full multiplication is as cheap as any, and keeps an index affine.
#define FAST(N, T) \
    BUILTIN T##N mul24(T##N x, T##N y) { return AS(T##N, as_uint##N(x) * as_uint##N(y)); } \
    BUILTIN T##N mad24(T##N x, T##N y, T##N z) { return AS(T##N, as_uint##N(mul24(x, y)) + as_uint##N(z)); }

ALL_WIDTHS(FAST, int)
ALL_WIDTHS(FAST, uint)
