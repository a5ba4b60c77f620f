// Each work-item overwrites what its neighbour has yet to read.
// range: 32
// group: 32
// argument data: int[32] = i + 1
// argument ring: local int[32]

kernel void shift_in_place(global int *data, local int *ring) {
    int l = get_local_id(0);
    ring[l] = data[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    int next = ring[(l + 1) % 32]; // FAULT: race on local memory, argument 'ring'
    ring[l] = next; // FAULT: race on local memory, argument 'ring'
    barrier(CLK_LOCAL_MEM_FENCE);
    data[l] = ring[l];
}
