// Below AVX-512 there are no masked moves of bytes and shorts.
//> launch 100 by 20
//> global bytes i8[128] = ramp 0 1
//> global shorts i16[128] = ramp 0 1
//> expect bytes[37] = 37 -38 39 -40
//> expect shorts[125] = 125 -126 127
//> expect shorts = 0 1

kernel void test(global char *bytes, global short *shorts) {
    int i = get_global_id(0) + 38;
    if (i < 128 && i % 2 == 0) {
        bytes[i] = -bytes[i];
        shorts[i] = -shorts[i];
    }
}
