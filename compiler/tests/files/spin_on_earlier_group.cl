// Each group waits for the one before it, so groups must start in increasing order.
//> launch 24 by 4
//> global turn i32
//> global out i32[6]
//> expect turn = 6
//> expect out = 0 1 3 6 10 15

kernel void test(volatile global int *turn, volatile global int *out) {
    int group = get_group_id(0);
    if (get_local_id(0) == 0) {
        while (*turn != group) {}
        out[group] = group == 0 ? 0 : out[group - 1] + group;
        atomic_inc(turn);
    }
}
