// Three channels are loaded as four.
// range: 8
// argument in: read-only float[24] = i
// argument out: float[8]

kernel void vload_of_three(global const float *in, global float *out) {
    int i = get_global_id(0);
    float rgb[3] = {in[3 * i], in[3 * i + 1], in[3 * i + 2]};
    float4 colour = vload4(0, rgb); // FAULT: out-of-bounds read, variable 'rgb'
    out[i] = dot(colour.xyz, (float3)(0.3f, 0.6f, 0.1f));
}
