// The specification forbids it, but programs written for GPUs return ahead of a barrier.
//> launch 40 by 20
//> global out i32[40] = -1
//> value n i32 = 23
//> expect out = -1 -1 13 14
//> expect out[20] = 21 22 23 -1

kernel void test(global int *out, int n) {
    local int own[20];
    int id = get_global_id(0), lid = get_local_id(0), sum = 0;
    if (id < 2 || id >= n) return;
    own[lid] = id;
    for (int i = get_group_id(0); i < 2; i++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sum = sum * 10 + 1;
    }
    out[id] = own[lid] + sum;
}
