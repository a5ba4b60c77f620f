// Each work-item waits for the next one, between barriers and with values that live throughout.
//> options -cl-std=CL3.0
//> launch 140 by 70
//> global out i32[140] = 0
//> value rounds i32 = 3
//> expect out = 213 211 209
kernel void k(global int *out, int rounds) {
    local atomic_int depth[70];
    int l = get_local_id(0), sum = get_global_id(0);
    for (int round = 0; round < rounds; round++) {
        atomic_store(depth + l, 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        int next = 0;
        if (l < 69)
            while (!(next = atomic_load(depth + l + 1))) {}
        atomic_store(depth + l, next + 1);
        sum += next + 1 + round;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}
