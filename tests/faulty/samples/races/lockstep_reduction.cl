// The last steps drop their barriers, as if work-items ran in lockstep.
// range: 64
// group: 64
// argument in: read-only int[64] = i + 1
// argument out: int[1]
// argument partial: local int[64]

kernel void lockstep_reduction(global const int *in, global int *out, volatile local int *partial) {
    int l = get_local_id(0);
    partial[l] = in[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = 32; stride > 0; stride /= 2) {
        if (l < stride)
            partial[l] += partial[l + stride]; // FAULT: race on local memory, argument 'partial'
        if (stride > 4)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0)
        out[0] = partial[0];
}
