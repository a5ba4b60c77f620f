// The test needs the local id, as every group has a variable of its own.
// range: 64
// group: 16
// argument data: float[64] = i
// argument gain: read-only float[1] = 2

kernel void only_first_group_sets(global float *data, global const float *gain) {
    local float factor;
    if (get_global_id(0) == 0)
        factor = gain[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] *= factor; // FAULT: read of unwritten local memory, variable 'factor'
}
