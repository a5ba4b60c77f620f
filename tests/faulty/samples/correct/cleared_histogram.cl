// Atomics on one bin do not race with each other.
// range: 64
// group: 32
// argument in: read-only int[64] = i % 8
// argument out: int[8]
// after out: 8

kernel void cleared_histogram(global const int *in, global int *out) {
    local int bins[8];
    int l = get_local_id(0);
    if (l < 8)
        bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8)
        atomic_add(&out[l], bins[l]);
}
