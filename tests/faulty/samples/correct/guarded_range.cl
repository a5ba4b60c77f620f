// The range is larger than the data, and the guard is right.
// range: 128
// group: 32
// argument x: read-only float[100] = i
// argument y: float[100] = 1
// argument n: int = 100
// after y: 2 * i + 1

kernel void guarded_range(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] += 2 * x[i];
}
