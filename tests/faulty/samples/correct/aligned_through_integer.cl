// The pointer is rounded up as an integer, and stays inside its buffer.
// range: 15
// argument data: int[64]
// after data: i >= 4

kernel void aligned_through_integer(global int *data) {
    global int4 *aligned = (global int4 *)(((uintptr_t)(data + 1) + 15) & ~(uintptr_t)15);
    aligned[get_global_id(0)] = 1;
}
