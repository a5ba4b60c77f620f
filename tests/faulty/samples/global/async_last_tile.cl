// The last group fetches a whole tile, though only part of one is left.
// range: 64
// group: 16
// argument in: read-only float[56] = i
// argument out: float[56]
// argument n: int = 56

kernel void async_last_tile(global const float *in, global float *out, int n) {
    local float tile[16];
    global const float *from = in + get_group_id(0) * 16;
    tile[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(tile, from, 16, 0); // FAULT: out-of-bounds read, argument 'in'
    wait_group_events(1, &copied);
    if (get_global_id(0) < n)
        out[get_global_id(0)] = 2 * tile[get_local_id(0)];
}
