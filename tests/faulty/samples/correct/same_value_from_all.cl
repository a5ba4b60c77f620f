// Several work-items raise the flag, all with the same value.
// range: 32
// group: 16
// argument in: read-only int[32] = i
// argument out: int[32]
// after out: i < 16

kernel void same_value_from_all(global const int *in, global int *out) {
    local int found;
    if (get_local_id(0) == 0)
        found = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (in[get_global_id(0)] < 10)
        found = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = found;
}
