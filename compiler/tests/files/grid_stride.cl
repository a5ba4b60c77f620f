// Some work-items make one trip more than the others, and some make none.
//> launch 48 by 24
//> global out i32[48]
//> global in i32[128] = ramp 0 1
//> value n i32 = 128
//> expect out[31] = 237 112
//> launch 48 by 24
//> value n i32 = 5
//> expect out[3] = 3 4 0
//> lacks gather

kernel void test(global int *out, global const int *in, int n) {
    int sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
    out[get_global_id(0)] = sum;
}
