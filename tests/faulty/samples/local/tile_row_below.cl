// The tile has no row for the lower halo.
// range: 16 16
// group: 8 8
// argument in: read-only float[256] = i
// argument out: float[256]

kernel void tile_row_below(global const float *in, global float *out) {
    local float tile[8][8];
    int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * 16 + get_global_id(0);
    tile[y][x] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[y + 1][x] - tile[y][x]; // FAULT: out-of-bounds read, variable 'tile'
}
