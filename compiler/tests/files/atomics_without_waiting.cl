// Retries, tickets and counted loops get on by themselves, so they need not give way.
//> launch 64 by 32
//> global sum f32[2] = 0
//> global state i32[3] = 0
//> global out i32[100] = 0
//> expect sum = 64 63
//> expect out = 1 1 1
//> lacks yield
kernel void k(volatile global float *sum, global int *state, global int *out) {
    volatile global int *bits = (volatile global int *)sum;
    int seen, old = *bits;
    do {
        seen = old;
        old = atomic_cmpxchg(bits, seen, as_int(as_float(seen) + 1));
    } while (old != seen);
    float most;
    do
        most = sum[1];
    while (most < get_global_id(0) && atomic_cmpxchg(bits + 1, as_int(most), as_int(get_global_id(0) * 1.0f)) != as_int(most));
    for (int ticket; (ticket = atomic_inc(state)) < 100;)
        out[ticket] += 1;
    for (int i = 0; i < state[2] + 3; i++)
        if (atomic_max(state + 1, i) > 5)
            out[0] = 9;
}
