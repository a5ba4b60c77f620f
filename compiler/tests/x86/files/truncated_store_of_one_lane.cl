// Each of two lanes stores the low half of a `long`, and must leave the word after it alone.
//> launch 2x2 by 1x2
//> global out i32[4]
//> expect out = 1 1 1 1
//> variant x86-64-v4 compact thorough local-size

kernel void test(global uint *out) {
    int y = get_global_id(1), item = y * 2 + (int)get_global_id(0);
    local ulong shared[2];
    shared[(int)get_local_id(1) + (int)get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = out[item] * 31 + shared[y] + (shared[y] >> 32);
}
