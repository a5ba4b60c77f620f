// Work-items past the end store nothing, and the last group sums their slots all the same.
// range: 64
// group: 16
// argument in: read-only int[58] = 1
// argument sums: int[4]
// argument values: local int[16]
// argument n: int = 58

kernel void tail_not_padded(global const int *in, global int *sums, local int *values, int n) {
    if (get_global_id(0) < n)
        values[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (int j = 0; j < get_local_size(0); j++)
            sum += values[j]; // FAULT: read of unwritten local memory, argument 'values'
        sums[get_group_id(0)] = sum;
    }
}
