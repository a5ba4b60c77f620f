// Each mix of signs, and a sum that saturates.
//> launch 4 by 4
//> global in i32[4] = -8388351
//> global out i32[20]
//> expect out[15] = 81411 16387 -16637 -16637 2147483647

kernel void test(global uint *in, global int *out) {
    uint x = in[get_global_id(0)];
    out += 5 * get_global_id(0);
    out[0] = dot_4x8packed_uu_uint(x, x);
    out[1] = dot_4x8packed_ss_int(x, x);
    out[2] = dot_4x8packed_us_int(x, x);
    out[3] = dot(as_char4(x), as_uchar4(x));
    out[4] = dot_acc_sat(as_char4(x), as_char4(x), INT_MAX - 5);
}
