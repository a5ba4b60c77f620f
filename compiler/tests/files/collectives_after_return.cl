// Work-items that have returned, the first among them, stay out of collectives, whatever earlier groups left.
//> options -cl-std=CL3.0
//> launch 192 by 64
//> global out i32[18]
//> expect out = 2080 2016 2080 1 64 1 2074 2010 2074 4 64 1 65 30 65 30 35 1

kernel void test(global int *out) {
    int id = get_local_id(0), group = get_group_id(0);
    if ((group == 1 && id < 3) || (group == 2 && id != 29 && id != 34))
        return;
    int total = work_group_reduce_add(id + 1);
    int before = work_group_scan_exclusive_add(id + 1L);
    int after = work_group_scan_inclusive_add(id + 1.0f);
    int least = work_group_reduce_min(id + 1.0), greatest = work_group_reduce_max(id + 1);
    int every = work_group_all(group == 0 || id >= 3);
    if (id + 1 == greatest) {
        vstore3((int3)(total, before, after), 2 * group, out);
        vstore3((int3)(least, greatest, every), 2 * group + 1, out);
    }
}
