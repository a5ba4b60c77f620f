// The tile is padded when it is written, and not when it is read.
// range: 8 8
// group: 8 8
// argument in: read-only int[64] = i
// argument out: int[64]

kernel void padding_column(global const int *in, global int *out) {
    local int tile[8 * 9];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y * 9 + x] = in[y * 8 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * 8 + x] = tile[x * 8 + y]; // FAULT: read of unwritten local memory, variable 'tile'
}
