// To LLVM a zero divisor is undefined, so it would delete the test that follows the division.
//> launch 8 by 8
//> global out i32[8]
//> global divisors i32[8] = 0 5 -3 0
//> value uniform_divisor i32 = 0
//> expect out = -2 19 -34 -2

kernel void test(global int *out, global const int *divisors, int uniform_divisor) {
    size_t id = get_global_id(0);
    int d = divisors[id];
    int quotient = 100 / d, remainder = (int)id % uniform_divisor;
    out[id] = (d ? quotient : -1) + (uniform_divisor ? remainder : -1);
}
