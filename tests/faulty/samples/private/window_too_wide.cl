// The array was sized for a radius of 2.
// range: 16
// argument in: read-only float[24] = i
// argument out: float[16]
// argument radius: int = 3
// after out: i + 3

kernel void window_too_wide(global const float *in, global float *out, int radius) {
    int i = get_global_id(0);
    float window[5];
    for (int j = 0; j <= 2 * radius; j++)
        window[j] = in[i + j]; // FAULT: out-of-bounds write, variable 'window'
    out[i] = window[radius];
}
