// One function clears private and global memory, and the global rows are shorter.
// range: 8
// options: -cl-std=CL3.0
// argument rows: int[24] = 1
// argument out: int[8] = 1
// after rows: 0

void clear(int *p, int count) {
    for (int j = 0; j < count; j++)
        p[j] = 0; // FAULT: out-of-bounds write, argument 'rows'
}

kernel void generic_fill(global int *rows, global int *out) {
    int i = get_global_id(0), sums[4];
    clear(sums, 4);
    clear(rows + 4 * i, 4);
    out[i] = sums[i % 4];
}
