// The flag is written only when something is found.
// range: 32
// group: 16
// argument in: read-only int[32] = i
// argument out: int[32]

kernel void flag_never_lowered(global const int *in, global int *out) {
    local int found;
    if (in[get_global_id(0)] == 5)
        found = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (found) // FAULT: read of unwritten local memory, variable 'found'
        out[get_global_id(0)] = 1;
}
