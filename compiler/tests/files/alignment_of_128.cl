// In SPIR-V, Clang writes an alignment of 128 as 4294967168.
//> launch 1 by 1
//> constant in f64[32] = ramp 0 1
//> global out f64[1]
//> expect out = 16

kernel void test(constant double *in, global double *out) { out[0] = vload16(1, in).s0; }
