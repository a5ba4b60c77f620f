// Groups differ in whether and how often they reach the barriers, but each agrees within itself.
// range: 64
// group: 16
// argument turns: read-only int[4] = i
// argument data: int[64] = i % 16
// after data: (i + i // 16) % 16

kernel void whole_group_returns(global const int *turns, global int *data) {
    local int ring[16];
    int l = get_local_id(0), i = get_global_id(0), count = turns[i / 16];
    if (count == 0)
        return;
    for (int turn = 0; turn < count; turn++) {
        ring[l] = data[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        data[i] = ring[(l + 1) % 16];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
