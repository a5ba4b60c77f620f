// Buffers of bytes may start anywhere.
//> launch 127 by 127
//> global out i8[127] skew 1
//> global in i8[127] skew 3 = ramp 0 1
//> expect out = 3 3 3 3 7 7 7 7
//> expect out[124] = 127 127 127

kernel void test(global uchar *out, global const uchar *in) {
    size_t id = get_global_id(0);
    out[id] = in[id & ~3] + (size_t)in % 4;
}
