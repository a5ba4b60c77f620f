// With AVX-512, LLVM 22 gives the wrong truth table to a masked merge of bits by a constant.
//> launch 32 by 32
//> global out i32[32]
//> global in i32[32] = 0x40400003 0xc0a00007
//> expect out = 0x40400003 0xc0400003 0x40400003 0xc0400003

kernel void test(global uint *out, global const uint *in) {
    int id = get_global_id(0);
    uint bits = in[id & ~1];
    out[id] = id & 1 ? as_uint(copysign(as_float(bits), as_float(in[id]))) : bits;
}
