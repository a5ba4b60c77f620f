// Only the lanes that are on take part in a gang's combined atomic.
//> launch 70 by 35
//> global kept i32[10] unordered
//> global count i32
//> global extremes i32[2] = 1000 -1000
//> expect kept = 3 10 17 24 31 38 45 52 59 66
//> expect count = 10
//> expect extremes = -66 66

kernel void test(global int *kept, global int *count, global int *extremes) {
    int id = get_global_id(0);
    if (id % 7 == 3) {
        kept[atomic_inc(count)] = id;
        atomic_min(&extremes[0], -id);
        atomic_max(&extremes[1], id);
    }
}
