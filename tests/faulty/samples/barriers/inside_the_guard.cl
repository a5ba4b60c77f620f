// The barrier is inside the test for the end of the data.
// range: 64
// group: 16
// argument data: int[60] = i
// argument n: int = 60

kernel void inside_the_guard(global int *data, int n) {
    local int tile[16];
    int i = get_global_id(0), l = get_local_id(0);
    if (i < n) {
        tile[l] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE); // FAULT: divergent barrier
        data[i] = tile[l ^ 1];
    }
}
