// The last work-item publishes a new pivot, and nobody waits for it.
// range: 128
// group: 128
// argument data: int[128] = i + 1

kernel void broadcast_from_last(global int *data) {
    local int pivot;
    int l = get_local_id(0);
    if (l == 0)
        pivot = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == get_local_size(0) - 1)
        pivot = data[l]; // FAULT: race on local memory, variable 'pivot'
    data[l] -= pivot; // FAULT: race on local memory, variable 'pivot'
}
