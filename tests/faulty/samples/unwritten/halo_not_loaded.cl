// The tile has room for a halo, and only the left side is loaded.
// range: 32
// group: 16
// argument in: read-only float[34] = i
// argument out: float[32]

kernel void halo_not_loaded(global const float *in, global float *out) {
    local float tile[18];
    int l = get_local_id(0), i = get_global_id(0);
    tile[l + 1] = in[i + 1];
    if (l == 0)
        tile[0] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[l] + tile[l + 1] + tile[l + 2]; // FAULT: read of unwritten local memory, variable 'tile'
}
