// Each work-item clears one bin, and there are twice as many bins.
// range: 16
// group: 16
// argument in: read-only int[16] = i % 4
// argument out: int[32]

kernel void more_bins_than_work_items(global const int *in, global int *out) {
    local int bins[32];
    int l = get_local_id(0);
    bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[in[l]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int bin = l; bin < 32; bin += 16)
        out[bin] = bins[bin]; // FAULT: read of unwritten local memory, variable 'bins'
}
