// Groups take different barriers and different numbers of them, with values live across each.
//> launch 15 by 5
//> global out i32[15]
//> expect out = 0 1 2 3 4
//> expect out[5] = 107 108 109 110 106
//> expect out[10] = 217 216 215 214 213

kernel void test(global int *out) {
    local int ring[5];
    int lid = get_local_id(0), group = get_group_id(0), value = get_global_id(0), bonus = 0;
    for (int i = 0; i < group; i++) {
        ring[lid] = value + 1;
        if (i % 2 == 0) {
            barrier(CLK_LOCAL_MEM_FENCE);
            value = ring[(lid + 1) % 5];
        } else {
            barrier(CLK_LOCAL_MEM_FENCE);
            value = ring[(8 - lid) % 5] + 1;
        }
        bonus += 100;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = value + bonus;
}
