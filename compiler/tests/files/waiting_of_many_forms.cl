// A semaphore, a pool of locks, a flag that ends the loop later, a bounded number of tries and a ticket lock.
//> launch 40 by 20
//> global locks i32[8] = 0
//> global counts i32[6] = 0
//> expect counts = 80 40 40 40 40 20
kernel void k(volatile global int *locks, volatile global int *counts) {
    int i = get_global_id(0), slot = i % 2;
    while (atomic_inc(locks) > 0)
        atomic_dec(locks);
    counts[0] += 1;
    atomic_dec(locks);

    for (int holders = atomic_inc(locks); holders > 0; holders = atomic_inc(locks))
        atomic_dec(locks);
    counts[0] += 1;
    atomic_dec(locks);

    while (atomic_cmpxchg(locks + 1 + slot, 0, 1))
        slot ^= 1;
    atomic_inc(counts + 1);
    atomic_xchg(locks + 1 + slot, 0);

    for (bool done = false; !done;)
        if (!atomic_xchg(locks + 3, 1)) {
            counts[2] += 1;
            done = true;
            atomic_xchg(locks + 3, 0);
        }

    for (int tries = 0; tries < 1 << 20; tries++)
        if (!atomic_cmpxchg(locks + 4, 0, 1)) {
            counts[3] += 1;
            atomic_xchg(locks + 4, 0);
            break;
        }

    for (int ticket = atomic_inc(locks + 5); locks[6] != ticket;) {}
    counts[4] += 1;
    atomic_inc(locks + 6);

    if (i % 2) {
        while (atomic_or(locks + 7, 1)) {}
        counts[5] += 1;
        atomic_and(locks + 7, 0);
    }
}
