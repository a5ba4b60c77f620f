// Every work-item reaches a barrier, but not the same one.
// range: 16
// group: 16
// argument data: int[16] = i

kernel void one_in_each_branch(global int *data) {
    local int low[8], high[8];
    int l = get_local_id(0);
    if (l < 8) {
        low[l] = data[l];
        barrier(CLK_LOCAL_MEM_FENCE); // MAYBE: divergent barrier
        data[l] = low[l] + 1;
    } else {
        high[l - 8] = data[l];
        barrier(CLK_LOCAL_MEM_FENCE); // MAYBE: divergent barrier
        data[l] = high[l - 8] * 2;
    }
}
