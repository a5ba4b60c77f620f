// The transposed matrix has rows of `height` elements.
// range: 16 8
// group: 4 4
// argument in: read-only float[128] = i
// argument out: float[128]
// argument width: int = 16

kernel void transpose_wrong_pitch(global const float *in, global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    out[x * width + y] = in[y * width + x]; // FAULT: out-of-bounds write, argument 'out'
}
