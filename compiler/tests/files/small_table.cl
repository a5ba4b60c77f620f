// The index can reach 4 entries, but the buffer ends after 3, at a guard page.
//> launch 64 by 16
//> global out i32[64]
//> global in i32[64] = 0 2 1 2
//> global table i32[3] = ramp 100 1
//> expect out = 100 102 101 102
//> thorough has permute

kernel void test(global int *out, global const int *in, global const int *table) {
    size_t i = get_global_id(0);
    out[i] = table[in[i] & 3];
}
