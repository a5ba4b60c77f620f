// Work-items past the end return before the barrier.
// range: 16 16
// group: 8 8
// argument image: int[224] = i
// argument height: int = 14

kernel void after_early_return(global int *image, int height) {
    local int tile[8][8];
    int x = get_local_id(0), y = get_local_id(1), i = get_global_id(1) * 16 + get_global_id(0);
    if (get_global_id(1) >= height)
        return;
    tile[y][x] = image[i];
    barrier(CLK_LOCAL_MEM_FENCE); // FAULT: divergent barrier
    image[i] = tile[y][7 - x];
}
