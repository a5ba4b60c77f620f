// Programs written without an extension in mind use its names for functions of their own.
//> launch 4 by 4
//> global out i32[4]
//> expect out = 100 102 101 103

uint bit_reverse(uint x, int bits) {
    uint reversed = 0;
    for (int bit = 0; bit < bits; bit++) reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

static inline int bitfield_insert(int base, int insert, uint offset, uint count) { return base + insert; }

kernel void test(global int *out) {
    out[get_global_id(0)] = bitfield_insert(100, bit_reverse(get_global_id(0), 2), 0, 0);
}
