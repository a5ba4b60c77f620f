// The first element has no left neighbour.
// range: 64
// argument in: read-only int[64] = 3 * i + 5
// argument out: int[64]
// after out: where(i == 0, 5, 3)

kernel void left_neighbour(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = in[i] - in[i - 1]; // FAULT: out-of-bounds read, argument 'in'
}
