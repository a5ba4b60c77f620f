// The function holds a barrier, and is called only for some values.
// range: 16
// group: 16
// argument data: int[16] = i

int first_of_group(local int *slot, int value) {
    if (get_local_id(0) == 0)
        *slot = value;
    barrier(CLK_LOCAL_MEM_FENCE); // FAULT: divergent barrier
    return *slot;
}

kernel void hidden_in_function(global int *data) {
    local int slot;
    int i = get_global_id(0);
    if (data[i] % 2 == 0)
        data[i] += first_of_group(&slot, data[i]);
}
