// The tile is indexed with the global id, which fits only in the first group.
// range: 64
// group: 16
// argument in: read-only int[64] = i
// argument out: int[64] = -1
// after out: where(i < 16, i ^ 1, 0)

kernel void global_id_as_index(global const int *in, global int *out) {
    local int tile[16];
    int i = get_global_id(0);
    tile[i] = in[i]; // FAULT: out-of-bounds write, variable 'tile'
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[i ^ 1]; // FAULT: out-of-bounds read, variable 'tile'
}
