// The keys are shifted by one, and the last would land in whatever follows them.
// range: 16
// group: 16
// argument out: int[16]
// after out: 100 + i + where(i > 0, i - 1, 0)

kernel void overflow_into_next_array(global int *out) {
    local int keys[16], values[16];
    int l = get_local_id(0);
    keys[l] = 0;
    values[l] = 100 + l;
    barrier(CLK_LOCAL_MEM_FENCE);
    keys[l + 1] = l; // FAULT: out-of-bounds write, variable 'keys'
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = keys[l] + values[l];
}
