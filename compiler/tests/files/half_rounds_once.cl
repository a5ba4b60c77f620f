// Through a float, the first double would become a tie and round down.
//> launch 4 by 4
//> global narrowed f16[4]
//> global fused f16[4]
//> global in f64[4] = 2049.00000001 2049 65520 -1e-7
//> global addends f16[4] = 0x0001 0x8001 0 2
//> expect narrowed = 2050 2048 inf 0x8002
//> expect fused = 2050 2048 2048 2052

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void test(global half *narrowed, global half *fused, global const double *in, global const half *addends) {
    size_t id = get_global_id(0);
    narrowed[id] = in[id];
    fused[id] = fma((half)3, (half)683, addends[id]);
}
