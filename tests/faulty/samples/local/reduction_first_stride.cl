// The first stride must be half the group.
// range: 64
// group: 32
// argument in: read-only int[64] = 1
// argument sums: int[2]
// argument partial: local int[32]
// after sums: 32

kernel void reduction_first_stride(global const int *in, global int *sums, local int *partial) {
    int l = get_local_id(0);
    partial[l] = in[get_global_id(0)];
    for (int stride = get_local_size(0); stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < stride)
            partial[l] += partial[l + stride]; // FAULT: out-of-bounds read, argument 'partial'
    }
    if (l == 0)
        sums[get_group_id(0)] = partial[0];
}
