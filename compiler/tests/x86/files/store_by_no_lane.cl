// The second row of the gang is empty for good, so its store has no first lane.
//> launch 1 by 1 from 1
//> value n i32 = 1
//> global out i32[32]
//> expect out[0] = 1
//> variant x86-64-v2 global-size arguments gang 4 2 0 0 0

#pragma OPENCL FP_CONTRACT OFF

kernel void test(int n, global uint *out) {
    int item = get_global_id(0) - get_global_offset(0);
    uint value = item * n + n;
    if (item == 0) out[0] = value;
}
