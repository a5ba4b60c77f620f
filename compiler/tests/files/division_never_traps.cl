// Zero divisors and MIN / -1, in lanes that are on and in lanes that are off.
//> launch 20 by 20
//> global out i64[20]
//> global numerators i64[20] = 7 -9223372036854775808 -2147483648 -9
//> global divisors i64[20] = 0 -1 -1 2
//> expect out = -1 -1 -1 -10

kernel void test(global long *out, global const long *numerators, global const long *divisors) {
    size_t id = get_global_id(0);
    long n = numerators[id], d = divisors[id];
    volatile long unspecified = n / d + (int)n % (int)d + (ulong)n % (ulong)d;
    out[id] = d > 0 ? n / d + (int)n / (int)d + n % d + (char)n % (char)d : -1;
}
