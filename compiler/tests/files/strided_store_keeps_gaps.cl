// The last store's gaps lie in the guard page, so a load, blend and store would fault.
//> launch 32 by 8
//> global out i32[96] = -1
//> expect out = -1 -1 0 -1 -1 1
//> expect out[93] = -1 -1 31

kernel void test(global int *out) {
    int i = get_global_id(0);
    out[3 * i + 2] = i;
}
