// The atomics do not wait for the bins to be cleared.
// range: 16
// group: 16
// argument in: read-only int[16] = (5 * i + 3) % 16
// argument out: int[16]

kernel void bins_cleared_too_late(global const int *in, global int *out) {
    local int bins[16];
    int l = get_local_id(0);
    bins[l] = 0; // FAULT: race on local memory, variable 'bins'
    atomic_inc(&bins[in[l]]); // FAULT: race on local memory, variable 'bins' // MAYBE: read of unwritten local memory, variable 'bins'
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = bins[l];
}
