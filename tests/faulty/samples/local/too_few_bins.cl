// A shift by 3 leaves 32 different values.
// range: 64
// group: 64
// argument pixels: read-only uchar[64] = 4 * i
// argument out: int[16]
// after out: 2

kernel void too_few_bins(global const uchar *pixels, global int *out) {
    local int bins[16];
    int l = get_local_id(0);
    if (l < 16)
        bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[pixels[l] >> 3]); // FAULT: out-of-bounds write, variable 'bins'
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 16)
        out[l] = bins[l];
}
