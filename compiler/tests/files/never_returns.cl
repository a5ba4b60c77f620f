// Paths without an end, which no work-item takes.
//> launch 20 by 20
//> global out i32[20]
//> global in i32[20] = ramp 0 1
//> expect out = 1 2 3

__attribute__((noinline)) int spin(volatile global int *place) {
    for (;;) *place = 0;
}

kernel void test(global int *out, global const int *in) {
    int id = get_global_id(0), value = in[id];
    if (value < 0) __builtin_unreachable();
    if (value == 100) value = spin(out);
    if (value == 101) for (;;) out[id]++;
    out[id] = value + 1;
}
