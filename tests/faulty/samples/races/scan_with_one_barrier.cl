// Each step reads and writes the same array between two barriers.
// range: 32
// group: 32
// argument data: int[32] = i + 1

kernel void scan_with_one_barrier(global int *data) {
    local int sums[32];
    int l = get_local_id(0);
    sums[l] = data[l];
    for (int distance = 1; distance < 32; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l >= distance)
            sums[l] += sums[l - distance]; // FAULT: race on local memory, variable 'sums'
    }
    data[l] = sums[l];
}
