// Pointers of each space pass through integers and private memory, and are compared and subtracted.
//> launch 40 by 20
//> global out i32[40]
//> global in i32[40] = ramp 0 1000
//> expect out = 21 1132 2221 3332
//> expect out[39] = 40932

kernel void test(global int *out, global const int *in) {
    local int shared[20];
    int id = get_global_id(0), lid = get_local_id(0), own[2] = {20, 30};
    shared[lid] = lid * 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    volatile ulong addresses[3] = {(ulong)in + 4 * id, (ulong)&shared[lid], (ulong)own};
    int *volatile chosen = (int *)addresses[2] + id % 2;
    int position = chosen == 0 ? -1 : chosen - own + 1;
    out[id] = *(global const int *)addresses[0] + *(local int *)addresses[1] + *chosen + position;
}
