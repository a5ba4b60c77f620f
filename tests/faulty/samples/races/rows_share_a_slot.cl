// The index ignores the second dimension of the group.
// range: 8 4
// group: 8 4
// argument in: read-only int[32] = i
// argument out: int[32]

kernel void rows_share_a_slot(global const int *in, global int *out) {
    local int row[8];
    int x = get_local_id(0), i = get_global_id(1) * 8 + x;
    row[x] = in[i]; // FAULT: race on local memory, variable 'row'
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = row[7 - x];
}
