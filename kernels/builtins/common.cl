//! Common functions, with `min`, `max` and `clamp` for integers too.

#include "builtins.h"

#pragma OPENCL FP_CONTRACT ON

#define INTEGER_BOUNDS(N, T) \
    BUILTIN T##N min(T##N x, T##N y) { return __builtin_elementwise_min(x, y); } \
    BUILTIN T##N max(T##N x, T##N y) { return __builtin_elementwise_max(x, y); } \
    BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return min(max(x, low), high); }

// Unlike `fmin` and `fmax`, `min` and `max` owe nothing to a NaN and take one instruction.
#define FLOAT_BOUNDS(N, T) \
    BUILTIN T##N min(T##N x, T##N y) { return y < x ? y : x; } \
    BUILTIN T##N max(T##N x, T##N y) { return x < y ? y : x; } \
    BUILTIN T##N clamp(T##N x, T##N low, T##N high) { return fmin(fmax(x, low), high); }

#define CLAMP_TO_SCALARS(N, T) \
    BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }
#define SCALAR_BOUNDS(T) \
    BROADCAST_SECOND(T, min, T) BROADCAST_SECOND(T, max, T) VECTOR_WIDTHS(CLAMP_TO_SCALARS, T)

INTEGER_TYPES(EACH_WIDTH, INTEGER_BOUNDS)
FLOAT_TYPES(EACH_WIDTH, FLOAT_BOUNDS)
ALL_TYPES(SCALAR_BOUNDS)

#define FUNCTIONS(N, T) \
    BUILTIN T##N degrees(T##N angle) { return angle * (T)(180 / M_PI); } \
    BUILTIN T##N radians(T##N angle) { return angle * (T)(M_PI / 180); } \
    BUILTIN T##N mix(T##N x, T##N y, T##N share) { return x + (y - x) * share; } \
    BUILTIN T##N step(T##N edge, T##N x) { return x < edge ? (T##N)0 : (T##N)1; } \
    BUILTIN T##N smoothstep(T##N start, T##N end, T##N x) { \
        T##N t = clamp((x - start) / (end - start), (T##N)0, (T##N)1); \
        return t * t * ((T)3 - (T)2 * t); \
    } \
    BUILTIN T##N sign(T##N x) { \
        T##N unit = x != (T)0 ? __builtin_elementwise_copysign((T##N)1, x) : x; \
        return x == x ? unit : (T##N)0; \
    }

#define WITH_SCALARS(N, T) \
    BUILTIN T##N mix(T##N x, T##N y, T share) { return mix(x, y, (T##N)share); } \
    BUILTIN T##N step(T edge, T##N x) { return step((T##N)edge, x); } \
    BUILTIN T##N smoothstep(T start, T end, T##N x) { return smoothstep((T##N)start, (T##N)end, x); }
#define COMMON(T) ALL_WIDTHS(FUNCTIONS, T) VECTOR_WIDTHS(WITH_SCALARS, T)

FLOAT_TYPES(COMMON)
