// The reads outside the buffer are in arms that are not taken.
// range: 32
// argument in: read-only int[32] = 1
// argument out: int[32]
// argument n: int = 32
// after out: where((i == 0) | (i == 31), 1, 2)

kernel void conditional_neighbours(global const int *in, global int *out, int n) {
    int i = get_global_id(0);
    out[i] = (i > 0 ? in[i - 1] : 0) + (i + 1 < n && in[i + 1]);
}
