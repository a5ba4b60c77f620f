// In lockstep, the lane that holds the lock would wait for the lanes that want it.
//> has yield
//> launch 40 by 20
//> global lock i32
//> global total i32
//> expect lock = 0
//> expect total = 780

kernel void test(volatile global int *lock, volatile global int *total) {
    while (atomic_cmpxchg(lock, 0, 1) != 0) {}
    *total += get_global_id(0);
    atomic_xchg(lock, 0);
}
