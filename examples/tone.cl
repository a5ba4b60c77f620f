kernel void tone(global const float *in, global const float *curve, global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    float value = in[y * width + x];
    if (value > 0.5f)
        value = curve[(int)(value * 255)];
    while (value > 1)
        value *= 0.9f;
    out[x * width + y] = value;
}
