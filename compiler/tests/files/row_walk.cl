// An unrolled walk along a row stops at the row's end, which for the last row is the guard page.
//> launch 32 by 32
//> global out i32[32]
//> global in i32[1184] = ramp 0 1
//> value length i32 = 37
//> expect out = 666 2035
//> expect out[31] = 43105

kernel void test(global int *out, global const int *in, int length) {
    int row = get_global_id(0), sum = 0;
    for (int i = 0; i < length; i++) sum += in[row * length + i];
    out[row] = sum;
}
