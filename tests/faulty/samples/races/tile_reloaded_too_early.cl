// The loop lacks the barrier that keeps the next tile from replacing one that is still in use.
// range: 8 8
// group: 4 4
// argument a: read-only float[64] = i
// argument b: read-only float[64] = i % 5
// argument c: float[64]
// argument n: int = 8

kernel void tile_reloaded_too_early(global const float *a, global const float *b, global float *c, int n) {
    local float tile[4][4];
    int lx = get_local_id(0), ly = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += 4) {
        tile[ly][lx] = a[y * n + t + lx]; // FAULT: race on local memory, variable 'tile'
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 4; k++)
            sum += tile[ly][k] * b[(t + k) * n + x]; // FAULT: race on local memory, variable 'tile'
    }
    c[y * n + x] = sum;
}
