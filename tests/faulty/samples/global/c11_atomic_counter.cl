// Labels start at 1, and the counters at 0.
// range: 32
// options: -cl-std=CL3.0
// argument labels: read-only int[32] = i % 4 + 1
// argument sizes: int[4]
// after sizes: where(i == 0, 0, 8)

kernel void c11_atomic_counter(global const int *labels, global atomic_int *sizes) {
    global atomic_int *size = &sizes[labels[get_global_id(0)]];
    atomic_fetch_add_explicit(size, 1, memory_order_relaxed); // FAULT: out-of-bounds write, argument 'sizes'
}
