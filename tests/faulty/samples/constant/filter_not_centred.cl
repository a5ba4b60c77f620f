// The filter's index needs the radius added.
// range: 32
// argument in: read-only float[36] = 1
// argument weights: read-only float[5] = 1
// argument out: float[32]
// argument radius: int = 2
// after out: 3

kernel void filter_not_centred(global const float *in, constant float *weights, global float *out, int radius) {
    int x = get_global_id(0);
    float sum = 0;
    for (int j = -radius; j <= radius; j++)
        sum += in[x + radius + j] * weights[j]; // FAULT: out-of-bounds read, argument 'weights'
    out[x] = sum;
}
