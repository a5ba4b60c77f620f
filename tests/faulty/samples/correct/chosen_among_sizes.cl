// The index is too large for the buffer that is not chosen, and the read-only one is never written.
// range: 48
// argument small: read-only int[8] = 1
// argument large: int[48] = 2
// after large: where(i < 8, 2, 7)

kernel void chosen_among_sizes(global int *small, global int *large) {
    int i = get_global_id(0);
    global int *part = i < 8 ? small : large;
    if (part[i] == 2)
        part[i] = 7;
}
