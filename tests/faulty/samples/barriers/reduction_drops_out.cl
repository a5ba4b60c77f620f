// Work-items leave the loop as soon as they have nothing to add.
// range: 16
// group: 16
// argument data: int[16] = i

kernel void reduction_drops_out(global int *data) {
    local int partial[16];
    int l = get_local_id(0);
    partial[l] = data[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = 8; l < stride; stride /= 2) {
        partial[l] += partial[l + stride];
        barrier(CLK_LOCAL_MEM_FENCE); // FAULT: divergent barrier
    }
    if (l == 0)
        data[0] = partial[0];
}
