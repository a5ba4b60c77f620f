// Each work-item waits for its turn on a volatile read, inside a function that stays a call.
//> launch 36 by 18
//> global counters i32[3]
//> expect counters = 36 36 630

__attribute__((noinline)) void wait_for(volatile global int *serving, int ticket) {
    while (*serving != ticket) {}
}

kernel void test(volatile global int *counters) {
    wait_for(&counters[1], atomic_inc(&counters[0]));
    counters[2] += get_global_id(0);
    atomic_inc(&counters[1]);
}
