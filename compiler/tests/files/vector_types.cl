// Components are transposed at memory, and three of them touch only three places.
//> launch 19 by 19
//> global out f32[96] = -1
//> global in f32[96] = ramp 0 1
//> global pixels i8[128] = ramp 0 1
//> expect out[38] = -1 23 22 21 27 26 25
//> expect out[93] = 95 94 93
//> expect pixels[48] = 48 49 50 51 54 53 52 255

kernel void test(global float *out, global const float4 *in, global uchar4 *pixels) {
    size_t id = get_global_id(0);
    vstore3(in[id + 5].wzy, id + 13, out);
    pixels[id + 13] = (uchar4)(pixels[id + 13].zyx, 255);
}
