// The array was sized for groups of 32.
// range: 128
// group: 64
// argument in: read-only int[128] = i
// argument out: int[128]
// after out: i // 64 * 64

kernel void tile_smaller_than_group(global const int *in, global int *out) {
    local int tile[32];
    tile[get_local_id(0)] = in[get_global_id(0)]; // FAULT: out-of-bounds write, variable 'tile'
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[0];
}
