// Each work-item's array outlives a barrier, in a group of three dimensions.
//> launch 6x3x2 by 3x3x2
//> global out i32[36]
//> expect out = 0 11 22 33 44 50
//> expect out[35] = 350

kernel void test(global int *out) {
    int id = (get_global_id(2) * 3 + get_global_id(1)) * 6 + get_global_id(0);
    int values[5];
    for (int i = 0; i < 5; i++) values[i] = id * 10 + i;
    int *chosen = &values[id % 5];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = *chosen;
}
