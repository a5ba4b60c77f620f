// The load's result is merged with the last one only after the store. The load must not move there.
//> launch 3 by 3
//> value n i32 = 12
//> global out i32[3]
//> global cells i32[12] = ramp 10 1
//> expect out = 19 20 21
//> launch 2 by 2
//> value n i32 = 3
//> expect out = 12 11 0

kernel void test(int n, global int *out, global int *cells) {
    int last = 0;
    for (int j = get_global_id(0); j < n; j += get_global_size(0)) {
        last = cells[j];
        cells[j] = 1;
    }
    out[get_global_id(0)] = last;
}
