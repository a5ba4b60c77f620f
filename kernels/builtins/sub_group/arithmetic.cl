//! Reductions and scans over the active lanes.

#include "sub_group/sub_group.h"

// `arith` is the operation's word in the small IR, and `term` makes its operand from `value`. `first` is the
// first result of an exclusive scan: for a floating-point sum, that is not the identity -0.
#define OPERATION(T, op, arith, term, combined, identity, first) \
    LANES T __ferrocl_lanes_reduce_##arith##_##T(T, T, uint), __ferrocl_lanes_scan_##arith##_##T(T, T); \
    BUILTIN T sub_group_clustered_reduce_##op(T value, uint cluster) { \
        return __ferrocl_lanes_reduce_##arith##_##T(term, identity, cluster); \
    } \
    BUILTIN T sub_group_non_uniform_reduce_##op(T value) { \
        return __ferrocl_lanes_reduce_##arith##_##T(term, identity, SIZE); \
    } \
    BUILTIN T sub_group_non_uniform_scan_exclusive_##op(T value) { \
        return __ferrocl_lanes_scan_##arith##_##T(term, first); \
    } \
    BUILTIN T sub_group_non_uniform_scan_inclusive_##op(T value) { \
        T b = term, a = __ferrocl_lanes_scan_##arith##_##T(b, identity); \
        return combined; \
    }
#define PLAIN(T, op, arith, combined, identity) OPERATION(T, op, arith, value, combined, identity, identity)

#define UNIFORM(T, name) \
    BUILTIN T sub_group_##name(T value) { return sub_group_non_uniform_##name(value); }
#define UNIFORMS(T, op) UNIFORM(T, reduce_##op) UNIFORM(T, scan_exclusive_##op) UNIFORM(T, scan_inclusive_##op)
#define CORE(T) UNIFORMS(T, add) UNIFORMS(T, min) UNIFORMS(T, max)

#define OF_INTEGER(T, sign) \
    PLAIN(T, add, add, (ulong)a + b, 0) \
    PLAIN(T, mul, mul, (ulong)a * b, 1) \
    PLAIN(T, min, sign##min, min(a, b), MAX_OF(T)) \
    PLAIN(T, max, sign##max, max(a, b), MIN_OF(T)) \
    PLAIN(T, and, and, a & b, ~0) \
    PLAIN(T, or, or, a | b, 0) \
    PLAIN(T, xor, xor, a ^ b, 0) \
    CORE(T)

#define OF_FLOAT(T) \
    OPERATION(T, add, fadd, value, a + b, -0.0f, 0) \
    PLAIN(T, mul, fmul, a * b, 1) \
    PLAIN(T, min, fmin, fmin(a, b), INFINITY) \
    PLAIN(T, max, fmax, fmax(a, b), -INFINITY) \
    CORE(T)

SIGNED_TYPES(OF_INTEGER, s)
UNSIGNED_TYPES(OF_INTEGER, u)
FLOAT_TYPES(OF_FLOAT)

OPERATION(int, logical_and, and, value != 0, a & b, 1, 1)
OPERATION(int, logical_or, or, value != 0, a | b, 0, 0)
OPERATION(int, logical_xor, xor, value != 0, a ^ b, 0, 0)
