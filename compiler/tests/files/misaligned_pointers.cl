// A pointer may be less aligned than its type says, in a buffer and in private memory.
//> launch 64 by 32
//> global out i32[128] = 0
//> global in i32[64] skew 2 = ramp 0 1
//> expect out = 1 0 4 3
//> expect out[64] = 0 1001 2002 3003 4004 5000
typedef struct __attribute__((packed)) { char tag; int pair[2]; } Packed;

__attribute__((noinline)) int second(int *pair) { return pair[1]; }

kernel void k(global int *out, global const int *in) {
    int i = get_global_id(0);
    out[i] = in[i ^ 1] + in[i >> 1];
    Packed items[5];
    for (int j = 0; j < 5; j++)
        items[j] = (Packed){j, {0, i * 1000 + j}};
    out[64 + i] = second(items[i % 5].pair);
}
