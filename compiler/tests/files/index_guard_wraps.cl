// A guard that looks affine holds for two separate runs of ids.
//> launch 64 by 64
//> global out i32[64]
//> value start i32 = 0x7ffffff0
//> expect out[14] = 2 2 3 3
//> launch 64 by 64
//> value start i32 = -4
//> expect out = 1 1 1 1 0 0
//> expect out[13] = 0 2

kernel void test(global int *out, uint start) {
    uint id = get_global_id(0);
    if ((int)(id + start) < 0) out[id] += 1;
    if (id + start - 10 < 0xfffffff0) out[id] += 2;
}
