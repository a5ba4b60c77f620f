//! Barriers and fences. A work-group runs on one thread, so only other groups ever need a fence.

#include "builtins.h"

HELPER void fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    bool is_wide = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
    if ((flags & ~CLK_LOCAL_MEM_FENCE) && is_wide) {
        __ferrocl_fence();
        __ferrocl_ordered(order, scope);
    }
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __ferrocl_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __ferrocl_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence(flags, memory_order_seq_cst, scope);
    __ferrocl_barrier();
}

__attribute__((convergent)) void __ferrocl_lanes_barrier_void(void);

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __ferrocl_lanes_barrier_void(); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    fence(flags, memory_order_seq_cst, scope);
    __ferrocl_lanes_barrier_void();
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed)
        fence(flags, order, scope);
}

// These promise only the work-group's scope, but programs for GPUs rely on them between groups.
BUILTIN void mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_order_seq_cst, memory_scope_device); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

/// The scope and semantics of the SPIR-V instruction just before.
void __ferrocl_spirv_ordered(uint scope, uint semantics) {
    const uint device = 1, acquire = 2, release = 4, both = 8, orders = 0x1e;
    uint asked = semantics & orders;
    memory_order order = asked == 0 ? memory_order_relaxed
        : asked == acquire ? memory_order_acquire
        : asked == release ? memory_order_release
        : asked == both ? memory_order_acq_rel : memory_order_seq_cst;
    __ferrocl_ordered(order, scope <= device ? memory_scope_device : memory_scope_work_group);
}

/// SPIR-V's `OpMemoryBarrier`, whose operands need not be constants.
void __ferrocl_memory_barrier(uint scope, uint semantics) {
    const uint device = 1, orders = 0x1e, shared_memories = 0xa00;
    if (scope <= device && (semantics & orders) && (semantics & shared_memories))
        __ferrocl_fence();
}
