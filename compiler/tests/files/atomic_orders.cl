// Atomics and fences keep the order and the scope that they ask for. The functions of OpenCL C 1.x are the strongest.
//> options -cl-std=CL3.0
//> launch 20 by 10
//> global counters i32[5] = 0 0 0 0 7
//> global out i32[20]
//> expect counters = 20 40 5 60 7
//> expect out = 7 7
//> has atomic.add.global.relaxed.work_group
//> has atomic.add.global.release.system
//> has atomic.swap.global.sequential.system
//> has atomic.sub.global.sequential.system
//> has load.global.align4.acquire.system
//> has fence.acquire_release.system

kernel void test(global atomic_int *counters, global int *out) {
    atomic_fetch_add_explicit(counters, 1, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_add_explicit(counters + 1, 2, memory_order_release);
    atomic_store(counters + 2, 5);
    atomic_sub((volatile global int *)counters + 3, -3);
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
    out[get_global_id(0)] = atomic_load_explicit(counters + 4, memory_order_acquire, memory_scope_device);
}
