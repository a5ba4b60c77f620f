//! Barriers and fences. A work-group runs on one thread, so only other groups ever need a fence.

#include "builtins.h"

HELPER void fence(cl_mem_fence_flags flags, memory_scope scope) {
    bool is_wide = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
    if ((flags & ~CLK_LOCAL_MEM_FENCE) && is_wide)
        __ferrocl_fence();
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __ferrocl_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __ferrocl_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence(flags, scope);
    __ferrocl_barrier();
}

__attribute__((convergent)) void __ferrocl_lanes_barrier_void(void);

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __ferrocl_lanes_barrier_void(); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence(flags, scope);
    __ferrocl_lanes_barrier_void();
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed)
        fence(flags, scope);
}

// These promise only the work-group's scope, but programs for GPUs rely on them between groups.
BUILTIN void mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_scope_device); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

/// SPIR-V's `OpMemoryBarrier`, whose operands need not be constants.
void __ferrocl_memory_barrier(uint scope, uint semantics) {
    const uint device = 1, orders = 0x1e, shared_memories = 0xa00;
    if (scope <= device && (semantics & orders) && (semantics & shared_memories))
        __ferrocl_fence();
}
