// A sub-group that a lock has taken apart is whole again at its next operation, in each trip of a loop. One
// sub-group may wait for a later one.
//> options -cl-std=CL3.0
//> launch 48 by 48
//> global state i32[3] = 0
//> global out i32[48] = 0
//> expect state = 0 96 1
//> expect out = 23 31 23 31
kernel void k(volatile global int *state, global int *out) {
    int l = get_local_id(0), sum = 0;
    if (get_sub_group_id() == 2 && get_sub_group_local_id() == 0)
        atomic_xchg(state + 2, 1);
    int seen = 0;
    if (get_sub_group_local_id() == 0)
        while (!(seen = state[2])) {}
    sum += 23 * sub_group_broadcast(seen, 0);
    for (int round = 0; round < 2; round++) {
        while (atomic_cmpxchg(state, 0, 1)) {}
        state[1] += 1;
        atomic_xchg(state, 0);
        if (l % 2 == 1 && round == 1)
            sum += sub_group_non_uniform_reduce_add(1);
    }
    out[l] = sum;
}
