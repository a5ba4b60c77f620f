// Half of each vector that is loaded lies between two elements, or past the end of the buffer.
//> launch 2 by 1
//> global in i64[512] = random
//> variant x86-64-v3 compact

__attribute__((noinline)) uint keep(ulong4 *first, ulong4 *second) {
    second = first;
    return 1;
}

kernel void test(const global ulong4 *in) {
    int at = (int)get_global_id(0) * 2 + 126;
    ulong4 first[3] = {(ulong4)1, at < 128 ? in[at] : 0};
    ulong4 second[2] = {at < 128 ? in[at] : 0, (ulong4)1};
    keep(first, second);
}
