// One barrier a step is enough, as each step reads one array and writes the other.
// range: 32
// group: 32
// argument data: int[32] = 1
// after data: i + 1

kernel void double_buffered_scan(global int *data) {
    local int even[32], odd[32];
    local int *from = even, *to = odd;
    int l = get_local_id(0);
    from[l] = data[l];
    for (int distance = 1; distance < 32; distance *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[l] = l >= distance ? from[l] + from[l - distance] : from[l];
        local int *old = from;
        from = to;
        to = old;
    }
    data[l] = from[l];
}
