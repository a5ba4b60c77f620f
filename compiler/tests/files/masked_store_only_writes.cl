// A masked store to global memory is never a load, a blend and a store: another thread may own the gaps.
//> launch 64 by 16
//> global out i32[64] = -1
//> expect out = 0 -1 -1 3
//> lacks i32x4 = load
//> lacks i32x8 = load
//> lacks i32x16 = load
//> lacks masked_load

kernel void test(global int *out) {
    int i = get_global_id(0);
    if (i % 3 == 0) out[i] = i;
}
