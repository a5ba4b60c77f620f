// The kernel repairs its input as it goes.
// range: 32
// argument samples: read-only float[32] = i - 4
// argument roots: float[32]
// after samples: i - 4

kernel void input_patched_in_place(global float *samples, global float *roots) {
    int i = get_global_id(0);
    if (samples[i] < 0)
        samples[i] = 0; // FAULT: write to read-only memory, argument 'samples'
    roots[i] = sqrt(fabs(samples[i]));
}
