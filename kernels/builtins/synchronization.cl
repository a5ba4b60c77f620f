//! Barriers and fences. A work-group runs on one thread, so only other groups ever need a fence.

#include "builtins.h"

HELPER void fence(cl_mem_fence_flags flags, memory_scope scope) {
    if ((flags & ~CLK_LOCAL_MEM_FENCE) && scope != memory_scope_work_item && scope != memory_scope_work_group)
        __ferrocl_fence();
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __ferrocl_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __ferrocl_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence(flags, scope);
    __ferrocl_barrier();
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed)
        fence(flags, scope);
}

// These promise only the work-group's scope, but programs for GPUs rely on them between groups.
BUILTIN void mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_scope_device); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
