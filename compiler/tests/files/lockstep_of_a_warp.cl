// With volatile local memory, 32 neighbours need no barrier: in any shape of group, and beside sub-groups of 16.
//> options -cl-std=CL3.0
//> launch 128 by 64
//> global out i32[256] = 0
//> expect out = 2016 30 29
//> expect out[128] = 16 16
//> launch 16x8 by 8x8
//> expect out = 2016 30 29
//> launch 22x6 by 11x6
//> global out i32[264] = 0
void step(volatile int *sums, int l, int distance) { sums[l] += sums[l + distance]; }

kernel void k(global int *out) {
    volatile local int sums[66], cells[96];
    int l = get_local_linear_id(), size = get_local_size(0) * get_local_size(1), i = get_group_id(0) * size + l;
    sums[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 32)
        for (int distance = 32; distance > 0; distance /= 2)
            step(sums, l, distance);
    cells[l] = l;
    out[i] = l == 0 ? sums[0] : l < 64 ? cells[l ^ 31] : 0;
    out[2 * size + i] = sub_group_reduce_add(1);
}
