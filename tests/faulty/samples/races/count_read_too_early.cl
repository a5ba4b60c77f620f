// A plain read of the counter does not wait for the atomics of the others.
// range: 32
// group: 32
// argument in: read-only int[32] = i % 2
// argument out: int[1]

kernel void count_read_too_early(global const int *in, global int *out) {
    local int count;
    int l = get_local_id(0);
    if (l == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (in[l])
        atomic_inc(&count); // FAULT: race on local memory, variable 'count'
    if (l == 0)
        out[0] = count; // FAULT: race on local memory, variable 'count'
}
