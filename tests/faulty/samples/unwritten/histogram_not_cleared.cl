// The bins are taken to start at zero.
// range: 32
// group: 32
// argument in: read-only int[32] = i % 8
// argument out: int[8]

kernel void histogram_not_cleared(global const int *in, global int *out) {
    local int bins[8];
    int l = get_local_id(0);
    atomic_inc(&bins[in[l]]); // FAULT: read of unwritten local memory, variable 'bins'
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8)
        out[l] = bins[l]; // MAYBE: read of unwritten local memory, variable 'bins'
}
