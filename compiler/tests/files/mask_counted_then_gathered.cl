// The callee counts the lanes of its mask for the atomic, and needs the mask again for the gather.
//> launch 2 by 1
//> constant table i32[2] = 5 6
//> global count i32[1]
//> global out i32[2]
//> expect out = 5 6

__attribute__((noinline)) uint look_up(int x, constant uint *table, global uint *count) {
    atomic_add(count, 1);
    return table[x];
}

kernel void test(constant uint *table, global uint *count, global uint *out) {
    int x = get_global_id(0);
    out[x] = look_up(x, table, count);
}
