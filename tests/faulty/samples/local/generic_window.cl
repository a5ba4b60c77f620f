// The window of the last work-items reaches past the tile.
// range: 16
// group: 16
// options: -cl-std=CL3.0
// argument data: int[16] = 1
// after data: minimum(3, 16 - i)

int sum_of_three(const int *p) {
    return p[0] + p[1] + p[2]; // FAULT: out-of-bounds read, variable 'tile'
}

kernel void generic_window(global int *data) {
    local int tile[16];
    int l = get_local_id(0);
    tile[l] = data[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[l] = sum_of_three(tile + l);
}
