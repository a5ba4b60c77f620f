//! Questions about generic pointers.

#include "builtins.h"

enum { GLOBAL, LOCAL, PRIVATE };

// Clang turns `to_global` and its like into these.
#define CAST_TO(space, number) \
    space void *__to_##space(generic void *pointer) { \
        return __ferrocl_space(pointer) == number ? __builtin_astype(pointer, space void *) : 0; \
    }

CAST_TO(global, GLOBAL)
CAST_TO(local, LOCAL)
CAST_TO(private, PRIVATE)

BUILTIN cl_mem_fence_flags get_fence(const generic void *pointer) {
    return __ferrocl_space(pointer) == LOCAL ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(generic void *pointer) {
    return get_fence((const generic void *)pointer);
}
