// Sums at one address and at many. 2^24 + 1 rounds down, so adding the lanes up first would show.
//> options -cl-std=CL3.0
//> launch 40 by 20
//> global large f32 = 16777216
//> global counter f64
//> global tickets i32[40]
//> global bins f32[3]
//> global greatest f32
//> expect large = 16777216
//> expect counter = -30
//> expect tickets[28] = 1 1 0 0
//> expect bins = 273 247 260
//> expect greatest = 20
//> has atomic.fadd

kernel void test(global atomic_float *large, global atomic_double *counter, global int *tickets,
                 global atomic_float *bins, global atomic_float *greatest) {
    local atomic_float members;
    int id = get_global_id(0);
    atomic_store(&members, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add(large, 1);
    if (id % 4)
        tickets[(int)-atomic_fetch_sub_explicit(counter, 1, memory_order_relaxed)]++;
    atomic_fetch_add(&bins[id % 3], id);
    atomic_fetch_add(&members, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_max(greatest, atomic_load(&members));
}
