// The range is rounded up to whole groups, and the kernel never compares with n.
// range: 128
// group: 32
// argument x: read-only float[100] = i
// argument y: float[100] = 1
// argument a: float = 2
// after y: 2 * i + 1

kernel void rounded_up_range(global const float *x, global float *y, float a) {
    int i = get_global_id(0);
    float product = a * x[i]; // FAULT: out-of-bounds read, argument 'x'
    y[i] += product; // FAULT: out-of-bounds read, argument 'y' // FAULT: out-of-bounds write, argument 'y'
}
