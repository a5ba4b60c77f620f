// The first work-items have nothing at that distance to their left.
// range: 16
// group: 16
// argument data: int[16] = 1
// after data: i + 1

kernel void scan_before_start(global int *data) {
    local int sums[16];
    int l = get_local_id(0);
    sums[l] = data[l];
    for (int distance = 1; distance < 16; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int left = sums[l - distance]; // FAULT: out-of-bounds read, variable 'sums'
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += left;
    }
    data[l] = sums[l];
}
