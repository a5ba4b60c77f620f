// More floats than x86 has registers to return them in, and signalling NaNs that must keep their bits.
//> launch 2 by 2
//> global out i32[8]
//> global in i32[8] = ramp 2139095041 1
//> expect out = 2139095044 2139095043 2139095042 2139095041
//> variant x86-64-v2 gang 4 1 0 0 0

__attribute__((noinline)) float4 reversed(float4 value) { return value.wzyx; }

kernel void test(global float4 *out, global const float4 *in) {
    out[get_global_id(0)] = reversed(in[get_global_id(0)]);
}
