// Eight work-items set their bits in the same byte.
// range: 32
// group: 32
// argument in: read-only int[32] = 1
// argument out: uchar[4]

kernel void bits_of_one_byte(global const int *in, global uchar *out) {
    local uchar mask[4];
    int l = get_local_id(0);
    if (l < 4)
        mask[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (in[l])
        mask[l / 8] |= 1 << l % 8; // FAULT: race on local memory, variable 'mask'
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 4)
        out[l] = mask[l];
}
