// The index has wrapped in lane 0, which is off, so that lane cannot supply the base address.
//> launch 64 by 64
//> global out i32[64] = -1
//> global in i32[64] = ramp 100 1
//> expect out = -1 100 101
//> expect out[63] = 162

kernel void test(global int *out, global const int *in) {
    uint id = get_global_id(0);
    uint before = id - 1;
    if (id > 0) out[id] = in[before];
}
