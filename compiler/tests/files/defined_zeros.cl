// Of two zeros, a minimum or maximum gives the second, whichever of them is known.
//> launch 2 by 2
//> global out i32[8] = 7
//> global in f32[2] = 0.0 -0.0
//> value n i32 = 0
//> expect out = 0 0x80000000  0x80000000 0x80000000  0 0x80000000  0 0
kernel void k(global float *out, global const float *in, int n) {
    int i = get_global_id(0);
    out[i] = fmax(n * -1.0f, in[i]);
    out[2 + i] = fmax(in[i], n * -1.0f);
    out[4 + i] = fmin(0.0f, in[i]);
    out[6 + i] = fmin(n * -1.0f, n);
}
