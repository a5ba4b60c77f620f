// Lanes of one gang hit the same local counter.
//> launch 120 by 60
//> global bins i32[4]
//> global keys i8[120] = 0 0 3 1 0 3
//> expect bins = 60 20 0 40

kernel void test(global int *bins, global const uchar *keys) {
    local int counts[4];
    size_t lid = get_local_id(0);
    if (lid < 4) counts[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[keys[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 4) atomic_add(&bins[lid], counts[lid]);
}
