//! Loads and stores that convert from and to `half`. The aligned forms differ only in the stride of three.

#include "builtins.h"
#include "convert/rounding.h"

#define ALIGNED_STRIDE(N) (N == 3 ? 4 : N)

// Clang's header has these only in a dialect whose pointers are generic.
#define DECLARE(N, space) \
    BUILTIN half##N vload##N(size_t, const space half *); \
    BUILTIN void vstore##N(half##N, size_t, space half *);
VECTOR_WIDTHS(DECLARE, generic)

#define SCALAR_LOAD(space) \
    BUILTIN float vload_half(size_t offset, const space half *p) { return p[offset]; }
#define VECTOR_LOADS(N, space) \
    BUILTIN float##N vload_half##N(size_t offset, const space half *p) { \
        return CAST(float, N, vload##N(offset, p)); \
    } \
    BUILTIN float##N vloada_half##N(size_t offset, const space half *p) { \
        return vload_half##N(0, p + offset * ALIGNED_STRIDE(N)); \
    }
#define LOADS(space) SCALAR_LOAD(space) VECTOR_WIDTHS(VECTOR_LOADS, space)

ALL_SPACES(LOADS)

#define SCALAR_STORE(space, rounding, T) \
    BUILTIN void vstore_half##rounding(T data, size_t offset, space half *p) { \
        p[offset] = convert_half##rounding(data); \
    }
#define VECTOR_STORES(N, space, rounding, T) \
    BUILTIN void vstore_half##N##rounding(T##N data, size_t offset, space half *p) { \
        vstore##N(convert_half##N##rounding(data), offset, p); \
    } \
    BUILTIN void vstorea_half##N##rounding(T##N data, size_t offset, space half *p) { \
        vstore_half##N##rounding(data, 0, p + offset * ALIGNED_STRIDE(N)); \
    }
#define STORES(space, rounding, T) \
    SCALAR_STORE(space, rounding, T) VECTOR_WIDTHS(VECTOR_STORES, space, rounding, T)
#define STORES_FROM(rounding, T) WRITABLE_SPACES(STORES, rounding, T)

ROUNDINGS(STORES_FROM, float)
ROUNDINGS(STORES_FROM, double)
