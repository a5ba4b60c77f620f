// No barrier stands between filling the tile and reading its far end.
// range: 256
// group: 256
// argument in: read-only int[256] = i + 1
// argument out: int[256]

kernel void reverse_without_barrier(global const int *in, global int *out) {
    local int tile[256];
    int l = get_local_id(0);
    tile[l] = in[l]; // FAULT: race on local memory, variable 'tile'
    out[l] = tile[255 - l]; // FAULT: race on local memory, variable 'tile' // MAYBE: read of unwritten local memory, variable 'tile'
}
