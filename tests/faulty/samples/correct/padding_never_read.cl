// The padding column is never written, and never read.
// range: 8 8
// group: 8 8
// argument in: read-only int[64] = i
// argument out: int[64]
// after out: i % 8 * 8 + i // 8

kernel void padding_never_read(global const int *in, global int *out) {
    local int tile[8][9];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[y * 8 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[y * 8 + x] = tile[x][y];
}
