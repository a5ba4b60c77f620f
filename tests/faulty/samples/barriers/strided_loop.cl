// Some work-items go round the loop once more than the others.
// range: 16
// group: 16
// argument data: int[40] = i
// argument n: int = 40

kernel void strided_loop(global int *data, int n) {
    local int tiles[3][16];
    int l = get_local_id(0);
    for (int i = l; i < n; i += 16) {
        tiles[i / 16][l] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE); // FAULT: divergent barrier
        data[i] = tiles[i / 16][l ^ 1];
    }
}
