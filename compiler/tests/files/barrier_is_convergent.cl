// Threading the two tests of `first` would put a copy of the barrier on each side.
//> launch 40 by 20
//> global out i32[40]
//> expect out = -1 0 0
//> expect out[20] = -1 100 100

kernel void test(global int *out) {
    local int shared;
    bool first = get_local_id(0) == 0;
    if (first) shared = 100 * get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first) out[get_global_id(0)] = -1;
    else out[get_global_id(0)] = shared;
}
