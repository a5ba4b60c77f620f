// Special values in one lane leave the others alone, and denormals are kept.
//> launch 18 by 18
//> global out f32[18]
//> global whole i32[18]
//> global in f32[18] = 4 NaN -inf 2.25 0x00000003 3e9
//> expect out = 2 1 1 1.5 0x00000006
//> expect whole = 4 0 -2147483648 2 0 2147483647

kernel void test(global float *out, global int *whole, global const float *in) {
    size_t id = get_global_id(0);
    float x = in[id];
    out[id] = x > 0 && x < 1 ? x + x : fmax(sqrt(x), 1.0f);
    whole[id] = convert_int_sat(x);
}
