// A lock works whether its atomic or its whole loop is in a call, and with a plain variable inside.
// Each work-item keeps its own ticket across the barrier.
//> launch 64 by 64
//> global state i32[3] = 0
//> global tickets i32[64] unordered
//> expect state = 0 64 192
//> expect tickets = 0 1 2 3
__attribute__((noinline)) void attempt(volatile global int *lock, int *was) { *was = atomic_xchg(lock, 1); }

__attribute__((noinline)) void acquire(volatile global int *lock) {
    int seen;
    do
        seen = *lock;
    while (seen != 0 || atomic_cmpxchg(lock, seen, -1) != seen);
}

kernel void k(global int *state, global int *tickets) {
    int was;
    do
        attempt(state, &was);
    while (was);
    int ticket = state[1]++;
    atomic_xchg(state, 0);
    for (int round = 0; round < 3; round++) {
        acquire(state);
        state[2] += 1;
        atomic_xchg(state, 0);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    tickets[get_global_id(0)] = ticket;
}
