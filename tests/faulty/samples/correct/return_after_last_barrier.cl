// Most work-items return early, when no barrier is left.
// range: 64
// group: 32
// argument in: read-only int[50] = 1
// argument sums: int[2]
// argument partial: local int[32]
// argument n: int = 50
// after sums: where(i == 0, 32, 18)

kernel void return_after_last_barrier(global const int *in, global int *sums, local int *partial, int n) {
    int l = get_local_id(0), i = get_global_id(0);
    partial[l] = i < n ? in[i] : 0;
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < stride)
            partial[l] += partial[l + stride];
    }
    if (l != 0)
        return;
    sums[get_group_id(0)] = partial[0];
}
