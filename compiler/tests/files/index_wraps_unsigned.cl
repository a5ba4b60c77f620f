// The sum wraps in the middle of a gang, so the addresses are not contiguous there.
//> launch 64 by 64
//> global out i32[64]
//> global in i32[256] = ramp 0 1
//> value start i32 = 0xfffffffd
//> expect out = 506 508 510 0 2

kernel void test(global int *out, global const int *in, uint start) {
    uint i = get_global_id(0) + start;
    out[get_global_id(0)] = in[i % 256] + in[(uchar)i];
}
