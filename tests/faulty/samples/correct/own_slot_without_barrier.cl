// Each work-item uses only its own part of the scratch memory.
// range: 32
// group: 16
// argument out: int[32]
// argument scratch: local int[64]
// after out: 4 * i + 6

kernel void own_slot_without_barrier(global int *out, local int *scratch) {
    local int *mine = scratch + 4 * get_local_id(0);
    for (int j = 0; j < 4; j++)
        mine[j] = get_global_id(0) + j;
    for (int j = 1; j < 4; j++)
        mine[j] += mine[j - 1];
    out[get_global_id(0)] = mine[3];
}
