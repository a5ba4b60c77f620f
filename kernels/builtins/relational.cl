//! Relational functions. The language's own operators give 1 for scalars and -1 for vectors, as these must.

#include "builtins.h"

#define TRUTH(T, N) IF_SCALAR(N, int, SIGNED(T, N))
#define MAGNITUDE __builtin_elementwise_abs

#define SMALLEST_NORMAL_half HALF_MIN
#define SMALLEST_NORMAL_float FLT_MIN
#define SMALLEST_NORMAL_double DBL_MIN

#define TESTS(N, T) \
    BUILTIN TRUTH(T, N) isequal(T##N x, T##N y) { return x == y; } \
    BUILTIN TRUTH(T, N) isnotequal(T##N x, T##N y) { return x != y; } \
    BUILTIN TRUTH(T, N) isgreater(T##N x, T##N y) { return x > y; } \
    BUILTIN TRUTH(T, N) isgreaterequal(T##N x, T##N y) { return x >= y; } \
    BUILTIN TRUTH(T, N) isless(T##N x, T##N y) { return x < y; } \
    BUILTIN TRUTH(T, N) islessequal(T##N x, T##N y) { return x <= y; } \
    BUILTIN TRUTH(T, N) islessgreater(T##N x, T##N y) { return (x < y) | (x > y); } \
    BUILTIN TRUTH(T, N) isordered(T##N x, T##N y) { return (x == x) & (y == y); } \
    BUILTIN TRUTH(T, N) isunordered(T##N x, T##N y) { return (x != x) | (y != y); } \
    BUILTIN TRUTH(T, N) isnan(T##N x) { return x != x; } \
    BUILTIN TRUTH(T, N) isinf(T##N x) { return MAGNITUDE(x) == (T)INFINITY; } \
    BUILTIN TRUTH(T, N) isfinite(T##N x) { return MAGNITUDE(x) < (T)INFINITY; } \
    BUILTIN TRUTH(T, N) isnormal(T##N x) { return isfinite(x) & (MAGNITUDE(x) >= SMALLEST_NORMAL_##T); } \
    BUILTIN TRUTH(T, N) signbit(T##N x) { return AS(SIGNED(T, N), x) < (SIGNED(T, N))0; }

FLOAT_TYPES(EACH_WIDTH, TESTS)

#define CHOICES(N, T) \
    BUILTIN T##N select(T##N a, T##N b, SIGNED(T, N) c) { return c ? b : a; } \
    BUILTIN T##N select(T##N a, T##N b, UNSIGNED(T, N) c) { return select(a, b, AS(SIGNED(T, N), c)); } \
    BUILTIN T##N bitselect(T##N a, T##N b, T##N c) { \
        SIGNED(T, N) mask = AS(SIGNED(T, N), c); \
        SIGNED(T, N) bits = (AS(SIGNED(T, N), a) & ~mask) | (AS(SIGNED(T, N), b) & mask); \
        return AS(T##N, bits); \
    }

ALL_TYPES(EACH_WIDTH, CHOICES)

#define FOLD_HALVES(N, T, name, op) \
    BUILTIN int name(T##N x) { return name(x.lo) op name(x.hi); }
#define FOLD_SIGNS(T, name, op) \
    BUILTIN int name(T x) { return x < 0; } \
    BUILTIN int name(T##3 x) { return name(x.xy) op name(x.z); } \
    POWER_OF_TWO_WIDTHS(FOLD_HALVES, T, name, op)

SIGNED_TYPES(FOLD_SIGNS, any, |)
SIGNED_TYPES(FOLD_SIGNS, all, &)
