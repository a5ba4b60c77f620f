// More items pass the filter than the queue holds.
// range: 64
// group: 16
// argument in: read-only int[64] = i % 2 * 7
// argument queue: int[20]
// argument count: int[1]
// after queue: 7
// after count: 32

kernel void queue_overflow(global const int *in, global int *queue, global int *count) {
    int value = in[get_global_id(0)];
    if (value > 0) {
        int slot = atomic_inc(count);
        queue[slot] = value; // FAULT: out-of-bounds write, argument 'queue'
    }
}
