// Uniform values that meet after a divergent branch make a varying one, also as an address.
//> launch 32 by 32
//> global out i32[32]
//> global a i32[32] = ramp 100 1
//> global b i32[32] = ramp 200 1
//> value n i32 = 4
//> expect out = 104 205 205 104

kernel void test(global int *out, global const int *a, global const int *b, int n) {
    int id = get_global_id(0);
    global const int *from = b + n + 1;
    if (id % 3 == 0) from = a + n;
    out[id] = *from;
}
