// A wide load that serves a stride must not read past the last element that a lane asked for.
//> launch 32 by 32
//> global out i32[32]
//> global in i32[128] = ramp 0 1
//> expect out = 262 268
//> expect out[31] = 448
//> launch 19 by 19
//> expect out[18] = 370 0

kernel void test(global int *out, global const int *in) {
    int i = get_global_id(0);
    out[i] = in[4 * i + 3] + in[3 * i + 34] + in[2 * i + 65] + in[127 - i] + in[93 - 3 * i] + in[i] - 60;
}
