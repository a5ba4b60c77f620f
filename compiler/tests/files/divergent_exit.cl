// The counter and the sum are uniform inside the loop, and vary after it.
//> launch 35 by 35
//> global out i32[64]
//> global limits i32[64] = 0 3 1 9 2
//> global table i32[32] = ramp 10 10
//> expect out = 10 6040 1020 21070 3030

kernel void test(global int *out, global const int *limits, global const int *table) {
    size_t id = get_global_id(0);
    int i = 0, sum = 0;
    for (; i < 6; i++) {
        if (i >= limits[id]) break;
        sum += table[i];
    }
    out[id] = sum * 100 + table[i];
}
