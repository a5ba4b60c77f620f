// A distance between two buffers leads from one into the other, whether it is given or loaded.
//> launch 32 by 8
//> global near i32[32] = 0
//> global far i32[32] = 0
//> global table i64[2] = &near[0] &far[0]
//> value from i64 = &near[0]
//> value to i64 = &far[0]
//> expect far = 14 14 14 14
kernel void k(global char *near, global int *far, global const long *table, long from, long to) {
    int i = get_global_id(0);
    far[i] = 1;
    ((global int *)(near + (to - from)))[i] += 2;
    ((global int *)(near + (table[1] - table[0])))[i] += 4;
    far[i] *= 2;
}
