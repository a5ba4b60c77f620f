// Tables at program scope, one of which holds addresses.
// Not as SPIR-V: Clang takes the offset in bytes for an index.
//> launch 20 by 4
//> global out i32[20]
//> constant weights i16[2] = 1 -1
//> expect out = 2 -9 5 -25

constant int primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16, 25};
constant int *constant tables[] = {primes, squares + 1};

kernel void test(global int *out, constant short *weights) {
    int id = get_global_id(0);
    out[id] = tables[id % 2][id % 4] * weights[id % 2];
}
