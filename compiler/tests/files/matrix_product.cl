// One load is the same along a row and the other along a column, so neither needs a gather.
//> launch 35x9 by 7x3
//> global c f32[315]
//> global a f32[36] = ramp 0 1
//> global b f32[140] = ramp 0 1
//> value n i32 = 35
//> value depth i32 = 4
//> expect c = 490 496
//> expect c[314] = 11766
//> lacks gather
//> lacks scatter

kernel void test(global float *c, global const float *a, global const float *b, int n, int depth) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < depth; i++) sum += a[y * depth + i] * b[i * n + x];
    c[y * n + x] = sum;
}
