// The interior is contiguous, and the edges are not.
//> launch 64x3 by 32x1
//> global out i32[192]
//> global in i32[192] = ramp 0 1
//> value radius i32 = 2
//> expect out = 3 6 10 15
//> expect out[63] = 312 323
//> expect out[191] = 952

kernel void test(global int *out, global const int *in, int radius) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), sum = 0;
    for (int d = -radius; d <= radius; d++) sum += in[y * width + clamp(x + d, 0, width - 1)];
    out[y * width + x] = sum;
}
