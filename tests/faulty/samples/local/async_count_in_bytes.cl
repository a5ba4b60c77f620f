// The count of an asynchronous copy is in elements.
// range: 16
// group: 16
// argument in: read-only int[64] = i
// argument out: int[16]

kernel void async_count_in_bytes(global const int *in, global int *out) {
    local int tile[16];
    tile[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t copied = async_work_group_copy(tile, in, sizeof tile, 0); // FAULT: out-of-bounds write, variable 'tile'
    wait_group_events(1, &copied);
    out[get_local_id(0)] = tile[get_local_id(0)];
}
