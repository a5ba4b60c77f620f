//! `vloadn` and `vstoren`: one access to a whole vector that is aligned only as its elements are.

#include "builtins.h"

// Copying bytes keeps Clang from touching a fourth element when there are three.
#define LOAD(space, T, N) \
    BUILTIN T##N vload##N(size_t offset, const space T *p) { \
        T##N data; \
        __builtin_memcpy(&data, p + offset * N, N * sizeof(T)); \
        return data; \
    }
#define STORE(space, T, N) \
    BUILTIN void vstore##N(T##N data, size_t offset, space T *p) { \
        __builtin_memcpy(p + offset * N, &data, N * sizeof(T)); \
    }

#define ACCESSES(N, T) ALL_SPACES(LOAD, T, N) WRITABLE_SPACES(STORE, T, N)
#define ACCESSES_OF(T) VECTOR_WIDTHS(ACCESSES, T)

ALL_TYPES(ACCESSES_OF)
