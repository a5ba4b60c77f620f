//! What every file of built-ins includes: the lists of types and widths, and vectors from scalars.

#pragma once

// Defining one overload hides all that `-fdeclare-opencl-builtins` declares by that name, and a call
// would then convert its arguments in silence. This header's declarations stay visible.
#include <opencl-c.h>

#include "primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

HELPER size_t group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

/// Joins two tokens after expanding them.
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

// Each list expands `M(item, ...)` once per item. A list cannot be used inside itself.

#define SIGNED_TYPES(M, ...) \
    M(char, ##__VA_ARGS__) M(short, ##__VA_ARGS__) M(int, ##__VA_ARGS__) M(long, ##__VA_ARGS__)
#define UNSIGNED_TYPES(M, ...) \
    M(uchar, ##__VA_ARGS__) M(ushort, ##__VA_ARGS__) M(uint, ##__VA_ARGS__) M(ulong, ##__VA_ARGS__)
#define INTEGER_TYPES(M, ...) SIGNED_TYPES(M, ##__VA_ARGS__) UNSIGNED_TYPES(M, ##__VA_ARGS__)
#define FLOAT_TYPES(M, ...) M(half, ##__VA_ARGS__) M(float, ##__VA_ARGS__) M(double, ##__VA_ARGS__)
#define ALL_TYPES(M, ...) INTEGER_TYPES(M, ##__VA_ARGS__) FLOAT_TYPES(M, ##__VA_ARGS__)

#define POWER_OF_TWO_WIDTHS(M, ...) \
    M(2, ##__VA_ARGS__) M(4, ##__VA_ARGS__) M(8, ##__VA_ARGS__) M(16, ##__VA_ARGS__)
#define VECTOR_WIDTHS(M, ...) \
    M(2, ##__VA_ARGS__) M(3, ##__VA_ARGS__) M(4, ##__VA_ARGS__) M(8, ##__VA_ARGS__) M(16, ##__VA_ARGS__)
/// A scalar's width is empty, so that `T##N` names every type.
#define ALL_WIDTHS(M, ...) M(, ##__VA_ARGS__) VECTOR_WIDTHS(M, ##__VA_ARGS__)

/// Expands `M(N, T, ...)` for every width, as in `FLOAT_TYPES(EACH_WIDTH, M)`.
#define EACH_WIDTH(T, M, ...) ALL_WIDTHS(M, T, ##__VA_ARGS__)

#define WRITABLE_SPACES(M, ...) \
    M(global, ##__VA_ARGS__) M(local, ##__VA_ARGS__) M(private, ##__VA_ARGS__) M(generic, ##__VA_ARGS__)
#define ALL_SPACES(M, ...) WRITABLE_SPACES(M, ##__VA_ARGS__) M(constant, ##__VA_ARGS__)

/// `M(0, ...), M(1, ...)` and so on, with commas, for each position in a vector of width `N`.
#define COMPONENTS(N, M, ...) COMPONENTS_##N(0, M, ##__VA_ARGS__)
#define COMPONENTS_2(i, M, ...) M(i, ##__VA_ARGS__), M(i + 1, ##__VA_ARGS__)
#define COMPONENTS_3(i, M, ...) COMPONENTS_2(i, M, ##__VA_ARGS__), M(i + 2, ##__VA_ARGS__)
#define COMPONENTS_4(i, M, ...) COMPONENTS_2(i, M, ##__VA_ARGS__), COMPONENTS_2(i + 2, M, ##__VA_ARGS__)
#define COMPONENTS_8(i, M, ...) COMPONENTS_4(i, M, ##__VA_ARGS__), COMPONENTS_4(i + 4, M, ##__VA_ARGS__)
#define COMPONENTS_16(i, M, ...) COMPONENTS_8(i, M, ##__VA_ARGS__), COMPONENTS_8(i + 8, M, ##__VA_ARGS__)

// The integer types as large as the scalar type `T`, with width `N`.

#define SIGNED(T, N) JOIN(SIGNED_##T, N)
#define UNSIGNED(T, N) JOIN(u, SIGNED(T, N))
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long

#define AS(T, value) __builtin_astype(value, T)
#define BITS(T) (8 * (int)sizeof(T))

// The limits of the integer type `T`.

#define IS_SIGNED(T) ((T)-1 < 0)
#define MAX_OF(T) ((T)(ULONG_MAX >> (64 - BITS(T) + IS_SIGNED(T))))
#define MIN_OF(T) ((T)~MAX_OF(T))

/// `IF_SCALAR(N, a, b)` is `a` if the width `N` is empty, and `b` otherwise.
#define IF_SCALAR(N, a, b) IF_SCALAR_##N(a, b)
#define IF_SCALAR_(a, b) a
#define IF_SCALAR_2(a, b) b
#define IF_SCALAR_3(a, b) b
#define IF_SCALAR_4(a, b) b
#define IF_SCALAR_8(a, b) b
#define IF_SCALAR_16(a, b) b

/// C's conversion to `T##N`, for vectors too.
#define CAST(T, N, value) IF_SCALAR(N, (T)(value), __builtin_convertvector(value, T##N))

// `VECTORIZE_2(R, name, A, B)` defines `Rn name(An, Bn)` for every vector width, by calling the scalar
// `R name(A, B)` on each component. The compiler takes vectors apart anyway, so this costs nothing.

#define VECTORIZE_1(R, name, A) VECTOR_WIDTHS(VECTOR_1, R, name, A)
#define VECTOR_1(N, R, name, A) \
    BUILTIN R##N name(A##N a) { return (R##N)(COMPONENTS(N, CALL_1, name)); }
#define CALL_1(i, name) name(a[i])

#define VECTORIZE_2(R, name, A, B) VECTOR_WIDTHS(VECTOR_2, R, name, A, B)
#define VECTOR_2(N, R, name, A, B) \
    BUILTIN R##N name(A##N a, B##N b) { return (R##N)(COMPONENTS(N, CALL_2, name)); }
#define CALL_2(i, name) name(a[i], b[i])

#define VECTORIZE_3(R, name, A, B, C) VECTOR_WIDTHS(VECTOR_3, R, name, A, B, C)
#define VECTOR_3(N, R, name, A, B, C) \
    BUILTIN R##N name(A##N a, B##N b, C##N c) { return (R##N)(COMPONENTS(N, CALL_3, name)); }
#define CALL_3(i, name) name(a[i], b[i], c[i])

/// Defines `Tn name(Tn, S)` for every vector width, from `Tn name(Tn, Sn)`.
#define BROADCAST_SECOND(T, name, S) VECTOR_WIDTHS(SECOND_SCALAR, T, name, S)
#define SECOND_SCALAR(N, T, name, S) \
    BUILTIN T##N name(T##N a, S b) { return name(a, (S##N)b); }
