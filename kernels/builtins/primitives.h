//! The functions that the compiler itself implements. Every built-in ends in these or in plain instructions.

#pragma once

// The library is compiled without the feature, so that only a pointer that says so is generic.
#define generic __attribute__((opencl_generic))

// Without `nomerge`, LLVM may join two calls into one whose `dim` is not a constant.
#define PRIMITIVE __attribute__((const, nothrow, nomerge))

// `dim` is a constant from 0 to 2.
PRIMITIVE ulong __ferrocl_global_id(uint dim);
PRIMITIVE ulong __ferrocl_local_id(uint dim);
PRIMITIVE ulong __ferrocl_group_id(uint dim);
PRIMITIVE ulong __ferrocl_global_size(uint dim);
PRIMITIVE ulong __ferrocl_local_size(uint dim);
PRIMITIVE ulong __ferrocl_group_count(uint dim);
PRIMITIVE ulong __ferrocl_global_offset(uint dim);
PRIMITIVE ulong __ferrocl_work_dim(void);
PRIMITIVE ulong __ferrocl_linear_id(void);

__attribute__((convergent)) void __ferrocl_barrier(void);
/// False only if no work-item returns while others of its group go on to a barrier.
PRIMITIVE bool __ferrocl_may_exit_early(void);
/// Orders this work-item's accesses as other work-groups see them.
void __ferrocl_fence(void);
/// The `memory_order` and `memory_scope` of the atomic or fence just before, which is otherwise the strongest.
void __ferrocl_ordered(uint order, uint scope);

PRIMITIVE long __ferrocl_smul_hi(long a, long b);
PRIMITIVE ulong __ferrocl_umul_hi(ulong a, ulong b);

/// 0 for a pointer to global memory or to nothing, 1 for local and 2 for private memory.
PRIMITIVE uint __ferrocl_space(const generic void *pointer);

// These are constants by the time a kernel is simplified.
PRIMITIVE bool __ferrocl_has_fma(void);
PRIMITIVE bool __ferrocl_relaxed_math(void);
PRIMITIVE bool __ferrocl_whole_groups(void);
PRIMITIVE uint __ferrocl_sub_group_size(void);

// `__ferrocl_lanes_` starts the name of each operation of a sub-group. Its words in the small IR follow,
// and a type. Each is declared where it is used.
#define LANES PRIMITIVE __attribute__((convergent))

// Any function whose name contains `__ferrocl_opaque` is the identity between an image, a sampler or
// an event and a `ulong` or a `constant` pointer. Each is declared where it is used.
