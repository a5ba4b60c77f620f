// Any other order of these sums gives other bits.
//> launch 20 by 20
//> global out f32[20]
//> global terms f32[64] = 16777216 1 1 -16777216
//> value n i32 = 64
//> expect out = 0 0

kernel void test(global float *out, global const float *terms, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += terms[i];
    out[get_global_id(0)] = sum;
}
