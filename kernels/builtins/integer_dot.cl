//! The functions of `cl_khr_integer_dot_product`. Four products of bytes cannot overflow 32 bits.

#include "builtins.h"

#define FUNCTIONS(signs, A, B, Sum) \
    BUILTIN Sum dot(A##4 a, B##4 b) { \
        Sum##4 products = CAST(Sum, 4, a) * CAST(Sum, 4, b); \
        return (products.x + products.y) + (products.z + products.w); \
    } \
    BUILTIN Sum dot_acc_sat(A##4 a, B##4 b, Sum sum) { return add_sat(dot(a, b), sum); } \
    BUILTIN Sum dot_4x8packed_##signs##_##Sum(uint a, uint b) { return dot(AS(A##4, a), AS(B##4, b)); } \
    BUILTIN Sum dot_acc_sat_4x8packed_##signs##_##Sum(uint a, uint b, Sum sum) { \
        return dot_acc_sat(AS(A##4, a), AS(B##4, b), sum); \
    }

FUNCTIONS(uu, uchar, uchar, uint)
FUNCTIONS(ss, char, char, int)
FUNCTIONS(us, uchar, char, int)
FUNCTIONS(su, char, uchar, int)
