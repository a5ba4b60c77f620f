// The sum needs an atomic.
// range: 64
// group: 32
// argument in: read-only int[64] = i + 1
// argument sums: int[2]

kernel void plain_sum(global const int *in, global int *sums) {
    local int sum;
    if (get_local_id(0) == 0)
        sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum += in[get_global_id(0)]; // FAULT: race on local memory, variable 'sum'
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = sum;
}
