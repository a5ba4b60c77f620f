// Out of range, a conversion gives one value: for a literal, for an argument that is a fact, and for data.
// Not as SPIR-V: Clang folds the literal to poison.
//> launch 4 by 4
//> global out i32[32] = 7
//> global in f32[4] = inf -2 300 5e9
//> value n i32 = 0
//> expect out = -1 -2 300 -1  -2147483648 -2 300 -2147483648  0 254 44 0
//> expect out[12] = 50 51 52 53  -2 -2 -2 -2  44 44 44 44  -1 -1 -1 -1  -2147483648
kernel void k(global int *out, global const float *in, int n) {
    int i = get_global_id(0);
    out[i] = (uint)in[i];
    out[4 + i] = (int)in[i];
    out[8 + i] = (uchar)in[i];
    out[12 + i] = min(convert_uint(1000.0f / n), 50u) + i;
    out[16 + i] = (uint)(n - 2.0f);
    out[20 + i] = (uchar)(n + 300.0f);
    out[24 + i] = (uint)5e9f;
    out[28 + i] = convert_int4((float4)(n + 1e20f)).y;
}
