// The callee counts the lanes of its mask for the atomic, and needs the mask again for the gather. The
// remainder leaves another mask behind in the register that the gather reads.
//> launch 1 by 1
//> constant table i32[1] = 5
//> global count i32[1]
//> global out i32[1]
//> expect out = 155

__attribute__((noinline)) uint look_up(int x, constant uint *table, global uint *count) {
    atomic_add(count, 1);
    return table[x];
}

kernel void test(constant uint *table, global uint *count, global uint *out) {
    int x = get_global_id(0);
    uint remainder = get_global_id(0) % 1000, found = look_up(x, table, count);
    out[x] = out[x] * 31 + found;
    out[x] = out[x] * 31 + remainder;
}
