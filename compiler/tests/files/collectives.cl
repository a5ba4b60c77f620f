// Collectives of several sizes, back to back, in groups of one, of a few rows, and of the largest size.
//> options -cl-std=CL3.0
//> launch 7x3 by 7x3
//> global out i32[8]
//> expect out = 231 210 231 1 20 8 1 0
//> launch 4096 by 4096
//> expect out = 8390656 8386560 8390656 1 4095 4096 1 0
//> launch 1 by 1
//> expect out = 1 0 1 1 -1 1 1 0

kernel void test(global int *out) {
    int id = get_local_linear_id(), last = get_local_size(0) * get_local_size(1) - 1;
    int total = work_group_reduce_add(id + 1);
    long before = work_group_scan_exclusive_add((long)id + 1);
    float after = work_group_scan_inclusive_add(id + 1.0f);
    double least = work_group_reduce_min(id + 1.0);
    float greatest = fmax(work_group_scan_exclusive_max(id + 1.0f), -1);
    int sent = work_group_broadcast(id + 1, get_local_size(1) > 1 ? 0 : last, get_local_size(1) / 2);
    int some = work_group_any(id == last), every = work_group_all(id != last);
    if (id == last)
        vstore8((int8)(total, (int)before, (int)after, (int)least, (int)greatest, sent, some, every), 0, out);
}
