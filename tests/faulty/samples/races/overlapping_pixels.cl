// Pixels of three bytes are stored as four, so each overlaps the next by one byte.
// range: 16
// group: 16
// argument in: read-only uchar[64] = i
// argument out: uchar[48]

kernel void overlapping_pixels(global const uchar4 *in, global uchar *out) {
    local uchar packed[49];
    int l = get_local_id(0);
    vstore4(in[l], 0, packed + 3 * l); // FAULT: race on local memory, variable 'packed'
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3(vload3(l, packed), l, out);
}
