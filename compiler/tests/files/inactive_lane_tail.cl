// Lanes that fail the guard would touch the page after the buffers.
//> launch 48 by 16
//> global out f32[32] = -1
//> global in f32[32] = ramp 0 1
//> value n i32 = 27
//> expect out[4] = -1 10 12
//> expect out[31] = 62
//> launch 27 by 9
//> expect out[31] = 62
//> lacks gather
//> lacks scatter

kernel void test(global float *out, global const float *in, int n) {
    int i = get_global_id(0);
    if (i < n) out[i + 5] = 2 * in[i + 5];
}
