// The partner lies in the same aligned vector, in the next one, or far away.
//> launch 128 by 128
//> global out i32[128]
//> global in i32[128] = ramp 0 1
//> global distances i32[3] = 1 16 67
//> expect out = 84 83 86 85
//> expect out[127] = 297

kernel void test(global int *out, global const int *in, global const int *distances) {
    int i = get_global_id(0), sum = 0;
    for (int round = 0; round < 3; round++) sum += in[i ^ distances[round]];
    out[i] = sum;
}
