// The function runs under a mask, once with uniform and once with varying arguments.
//> launch 21 by 21
//> global out i32[21]
//> expect out = 2000 2015 0 2305 1040

__attribute__((noinline)) int bump(int *digits, int at, int by) {
    if (by == 0) return 2;
    digits[at] += by;
    return 1;
}

kernel void test(global int *out) {
    int id = get_global_id(0), digits[3] = {0}, calls = 0;
    if (id % 2) calls += bump(digits, 2, 5);
    if (id != 2) calls += bump(digits, id % 3, id);
    out[id] = calls * 1000 + digits[0] * 100 + digits[1] * 10 + digits[2];
}
