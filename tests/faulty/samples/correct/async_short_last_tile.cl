// The copy is cut to what is left, and waiting for it makes the tile readable by all.
// range: 64
// group: 16
// argument in: read-only int[56] = i
// argument out: int[56]
// argument n: int = 56
// after out: i ^ 1

kernel void async_short_last_tile(global const int *in, global int *out, int n) {
    local int tile[16];
    int start = get_group_id(0) * 16, count = min(16, n - start), l = get_local_id(0);
    event_t copied = async_work_group_copy(tile, in + start, count, 0);
    wait_group_events(1, &copied);
    if (l < count)
        out[start + l] = tile[l ^ 1];
}
