// The window is a whole register under AVX-512, and the positions are half of one.
//> launch 8 by 8
//> global out i32[8]
//> global in i32[8] = ramp 10 1
//> expect out = 10 12 14 16 10 12 14 16

kernel void test(global int *out, global const int *in) {
    int i = get_local_id(0);
    out[i] = in[(2 * i + 16 * get_group_id(0)) % 8];
}
