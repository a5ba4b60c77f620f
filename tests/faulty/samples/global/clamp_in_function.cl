// The function clamps to the width, not to the last column.
// range: 32
// argument signal: read-only float[32] = i
// argument out: float[32]
// argument width: int = 32

float sample(global const float *row, int x, int width) {
    return row[clamp(x, 0, width)]; // FAULT: out-of-bounds read, argument 'signal'
}

kernel void clamp_in_function(global const float *signal, global float *out, int width) {
    int x = get_global_id(0);
    out[x] = (sample(signal, x - 1, width) + sample(signal, x + 1, width)) / 2;
}
