// The layouts of images and the bits of a sampler give the same pixels, whether they are facts or not.
//> launch 3x2 by 3x2
//> image out i16[3x2] rg signed
//> image in i8[2x2] bgra = ramp 0 1
//> value clamps_to_edge i64 = 0x12
//> expect out = 2 0 6 -4 6 -4 10 -8 14 -12 14 -12

kernel void test(write_only image2d_t out, read_only image2d_t in, sampler_t clamps_to_edge) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int4 pixel = as_int4(read_imageui(in, clamps_to_edge, at));
    write_imagei(out, at, (int4)(pixel.x, -pixel.z, 0, 0));
}
