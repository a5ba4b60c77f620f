//! Geometric functions.

#include "builtins.h"

#pragma OPENCL FP_CONTRACT ON

#define SHORT_VECTORS(M, ...) M(2, ##__VA_ARGS__) M(3, ##__VA_ARGS__) M(4, ##__VA_ARGS__)

#define PRODUCTS(T) \
    BUILTIN T dot(T a, T b) { return a * b; } \
    BUILTIN T dot(T##2 a, T##2 b) { return a.y * b.y + dot(a.x, b.x); } \
    BUILTIN T dot(T##3 a, T##3 b) { return a.z * b.z + dot(a.xy, b.xy); } \
    BUILTIN T dot(T##4 a, T##4 b) { return a.w * b.w + dot(a.xyz, b.xyz); } \
    BUILTIN T##3 cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; } \
    BUILTIN T##4 cross(T##4 a, T##4 b) { return (T##4)(cross(a.xyz, b.xyz), 0); }

#define SCALAR_LENGTHS(T) \
    BUILTIN T length(T p) { return __builtin_elementwise_abs(p); } \
    BUILTIN T distance(T a, T b) { return length(a - b); } \
    BUILTIN T normalize(T p) { return p == p ? sign(p) : p; }

FLOAT_TYPES(PRODUCTS)
FLOAT_TYPES(SCALAR_LENGTHS)

// A sum of squares below `tiny` may have lost bits, and an infinite one may have overflowed. `grow` and
// `shrink` bring the vector into range. `shrink` is as mild as it can be, to spare small components.
#define RESCALING(T, tiny, grow, shrink) \
    HELPER bool is_extreme(T square) { return (square < tiny) | (square == INFINITY); } \
    HELPER T remedy(T square) { return square < tiny ? grow : shrink; }

RESCALING(float, 0x1p-100f, 0x1p100f, 0x1p-65f)
RESCALING(double, 0x1p-900, 0x1p600, 0x1p-513)

#define LENGTHS(N, T) \
    BUILTIN T length(T##N p) { \
        T square = dot(p, p); \
        T root = __builtin_elementwise_sqrt(square); \
        if (RARELY(is_extreme(square))) { \
            p *= remedy(square); \
            root = __builtin_elementwise_sqrt(dot(p, p)) / remedy(square); \
        } \
        return root; \
    } \
    BUILTIN T distance(T##N a, T##N b) { return length(a - b); } \
    BUILTIN T##N normalize(T##N p) { \
        T square = dot(p, p); \
        if (RARELY(is_extreme(square))) { \
            p *= remedy(square); \
            T##N infinities = __builtin_elementwise_abs(p) == (T)INFINITY ? (T##N)1 : (T##N)0; \
            p = dot(p, p) == INFINITY ? __builtin_elementwise_copysign(infinities, p) : p; \
            square = dot(p, p); \
            square = square == 0 ? 1 : square; \
        } \
        return p * (1 / __builtin_elementwise_sqrt(square)); \
    }

SHORT_VECTORS(LENGTHS, float)
SHORT_VECTORS(LENGTHS, double)

#define HALF_LENGTHS(N) \
    BUILTIN half length(half##N p) { return length(CAST(float, N, p)); } \
    BUILTIN half distance(half##N a, half##N b) { return distance(CAST(float, N, a), CAST(float, N, b)); } \
    BUILTIN half##N normalize(half##N p) { return CAST(half, N, normalize(CAST(float, N, p))); }

SHORT_VECTORS(HALF_LENGTHS)

#define FAST_LENGTHS(N) \
    BUILTIN float fast_length(float##N p) { return half_sqrt(dot(p, p)); } \
    BUILTIN float fast_distance(float##N a, float##N b) { return fast_length(a - b); } \
    BUILTIN float##N fast_normalize(float##N p) { \
        float square = dot(p, p); \
        return p * half_rsqrt(square < FLT_MIN ? 1 : square); \
    }

FAST_LENGTHS()
SHORT_VECTORS(FAST_LENGTHS)
