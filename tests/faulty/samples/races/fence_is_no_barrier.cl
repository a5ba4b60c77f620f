// A fence orders one work-item's accesses, and waits for nobody.
// range: 32
// group: 32
// argument data: int[32] = i + 1

int partner(local const int *values, int l) {
    return values[l ^ 1]; // FAULT: race on local memory, variable 'pairs' // MAYBE: read of unwritten local memory, variable 'pairs'
}

kernel void fence_is_no_barrier(global int *data) {
    local int pairs[32];
    int l = get_local_id(0);
    pairs[l] = data[l]; // FAULT: race on local memory, variable 'pairs'
    mem_fence(CLK_LOCAL_MEM_FENCE);
    data[l] = partner(pairs, l);
}
