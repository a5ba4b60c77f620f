// How many steps each number takes to reach 1, looked up in an order that is given for each work-group.
kernel void collatz(global const uint *start, global const int *order, global int *out) {
    local int found[64];
    int i = get_global_id(0), steps = 0;
    for (uint n = start[i]; n > 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    found[get_local_id(0)] = steps;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = found[order[i]];
}
