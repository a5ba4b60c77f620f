//! The forms that follow from the scalar functions: `half`, vectors, and results through any pointer.

#include "builtins.h"

// `M(name)` for each function that takes and gives one type, by its number of arguments.

#define UNARY(M)                                                                                       \
    M(acos) M(acosh) M(acospi) M(asin) M(asinh) M(asinpi) M(atan) M(atanh) M(atanpi) M(cbrt) M(ceil)   \
    M(cos) M(cosh) M(cospi) M(erf) M(erfc) M(exp) M(exp10) M(exp2) M(expm1) M(fabs) M(floor) M(lgamma) \
    M(log) M(log10) M(log1p) M(log2) M(logb) M(rint) M(round) M(rsqrt) M(sin) M(sinh) M(sinpi) M(sqrt) \
    M(tan) M(tanh) M(tanpi) M(tgamma) M(trunc)
#define BINARY(M)                                                                                       \
    M(atan2) M(atan2pi) M(copysign) M(fdim) M(fmax) M(fmin) M(fmod) M(hypot) M(maxmag) M(minmag) M(pow) \
    M(powr) M(remainder)
#define WITH_INTEGER(M) M(ldexp) M(pown) M(rootn)

// `half` goes through `float`, whose errors vanish in the last rounding.

#define HALF_UNARY(name) \
    BUILTIN half name(half x) { return name((float)x); }
#define HALF_BINARY(name) \
    BUILTIN half name(half x, half y) { return name((float)x, (float)y); }
#define HALF_WITH_INTEGER(name) \
    BUILTIN half name(half x, int n) { return name((float)x, n); }
#define HALF_TWO_RESULTS(name)                                   \
    BUILTIN half name(half x, private half *second) {            \
        float wide_second, first = name((float)x, &wide_second); \
        *second = wide_second;                                   \
        return first;                                            \
    }

UNARY(HALF_UNARY)
BINARY(HALF_BINARY)
WITH_INTEGER(HALF_WITH_INTEGER)
HALF_TWO_RESULTS(modf)
HALF_TWO_RESULTS(sincos)

BUILTIN int ilogb(half x) { return ilogb((float)x); }
BUILTIN half frexp(half x, private int *exponent) { return frexp((float)x, exponent); }
BUILTIN half lgamma_r(half x, private int *sign) { return lgamma_r((float)x, sign); }
BUILTIN half remquo(half x, half y, private int *quotient) { return remquo((float)x, (float)y, quotient); }
BUILTIN half mad(half a, half b, half c) { return a * b + c; }

/// A `double` rounds the sum only where that cannot make or break a tie between two values of `half`.
BUILTIN half fma(half a, half b, half c) { return (double)a * (double)b + (double)c; }

BUILTIN half fract(half x, private half *whole) {
    const float under_one = 1 - HALF_EPSILON / 2;
    float wide_whole, part = fract((float)x, &wide_whole);
    *whole = wide_whole;
    return part > under_one ? under_one : part;
}

// These two work on the bits of each type.

#define DEFINE_BITWISE(T, Bits)                                                               \
    BUILTIN T nan(Bits code) { return AS(T, (Bits)(code | AS(Bits, (T)__builtin_nan("")))); } \
    BUILTIN T nextafter(T x, T y) {                                                           \
        Bits neighbour = AS(Bits, x) + ((x < y) == (x > 0) ? 1 : -1);                         \
        T next = x == 0 ? copysign(AS(T, (Bits)1), y) : AS(T, neighbour);                     \
        return isunordered(x, y) ? x + y : x == y ? y : next;                                 \
    }                                                                                         \
    VECTORIZE_1(T, nan, Bits)

DEFINE_BITWISE(half, ushort)
DEFINE_BITWISE(float, uint)
DEFINE_BITWISE(double, ulong)

// Vectors.

#define UNARY_OF(T, name) VECTORIZE_1(T, name, T)
#define BINARY_OF(T, name) VECTORIZE_2(T, name, T, T)
#define WITH_INTEGER_OF(T, name) VECTORIZE_2(T, name, T, int)
#define UNARY_VECTORS(name) FLOAT_TYPES(UNARY_OF, name)
#define BINARY_VECTORS(name) FLOAT_TYPES(BINARY_OF, name)
#define VECTORS_WITH_INTEGER(name) FLOAT_TYPES(WITH_INTEGER_OF, name)

UNARY(UNARY_VECTORS)
BINARY(BINARY_VECTORS)
BINARY_VECTORS(nextafter)
WITH_INTEGER(VECTORS_WITH_INTEGER)

#define OTHER_VECTORS(T)         \
    VECTORIZE_1(int, ilogb, T)   \
    VECTORIZE_3(T, fma, T, T, T) \
    VECTORIZE_3(T, mad, T, T, T) \
    BROADCAST_SECOND(T, fmax, T) \
    BROADCAST_SECOND(T, fmin, T) \
    BROADCAST_SECOND(T, ldexp, int)

FLOAT_TYPES(OTHER_VECTORS)

#define CHEAPER_VECTORS(kind)                                                                \
    UNARY_OF(float, kind##_cos) UNARY_OF(float, kind##_sin) UNARY_OF(float, kind##_tan)      \
    UNARY_OF(float, kind##_exp) UNARY_OF(float, kind##_exp2) UNARY_OF(float, kind##_exp10)   \
    UNARY_OF(float, kind##_log) UNARY_OF(float, kind##_log2) UNARY_OF(float, kind##_log10)   \
    UNARY_OF(float, kind##_recip) UNARY_OF(float, kind##_rsqrt) UNARY_OF(float, kind##_sqrt) \
    BINARY_OF(float, kind##_divide) BINARY_OF(float, kind##_powr)

CHEAPER_VECTORS(native)
CHEAPER_VECTORS(half)

// A second result of type `S`. `ARGUMENTS(before, after)` writes each argument's name between two texts.

#define ONE_ARGUMENT(before, after) before x after
#define TWO_ARGUMENTS(before, after) before x after, before y after

#define CALL_WITH_PLACE(i, name, ARGUMENTS) name(ARGUMENTS(, [i]), &places[i])
#define READ_PLACE(i, ...) places[i]
#define PRIVATE_VECTOR(N, T, S, name, ARGUMENTS)                              \
    BUILTIN T##N name(ARGUMENTS(T##N, ), private S##N *second) {              \
        S places[N];                                                          \
        T##N first = (T##N)(COMPONENTS(N, CALL_WITH_PLACE, name, ARGUMENTS)); \
        *second = (S##N)(COMPONENTS(N, READ_PLACE));                          \
        return first;                                                         \
    }

#define IN_SPACE(N, space, T, S, name, ARGUMENTS)              \
    BUILTIN T##N name(ARGUMENTS(T##N, ), space S##N *second) { \
        S##N place;                                            \
        T##N first = name(ARGUMENTS(, ), &place);              \
        *second = place;                                       \
        return first;                                          \
    }

#define POINTER_FORMS(...)                     \
    VECTOR_WIDTHS(PRIVATE_VECTOR, __VA_ARGS__) \
    ALL_WIDTHS(IN_SPACE, global, __VA_ARGS__)  \
    ALL_WIDTHS(IN_SPACE, local, __VA_ARGS__)   \
    ALL_WIDTHS(IN_SPACE, generic, __VA_ARGS__)

#define TWO_RESULTS(T)                            \
    POINTER_FORMS(T, T, fract, ONE_ARGUMENT)      \
    POINTER_FORMS(T, T, modf, ONE_ARGUMENT)       \
    POINTER_FORMS(T, T, sincos, ONE_ARGUMENT)     \
    POINTER_FORMS(T, int, frexp, ONE_ARGUMENT)    \
    POINTER_FORMS(T, int, lgamma_r, ONE_ARGUMENT) \
    POINTER_FORMS(T, int, remquo, TWO_ARGUMENTS)

FLOAT_TYPES(TWO_RESULTS)
