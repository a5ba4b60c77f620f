// The offset of vload4 already counts in vectors.
// range: 16
// argument in: read-only float[64] = 1
// argument out: float[16] = -1
// after out: where(i < 4, 4, 0)

kernel void vload_scaled_twice(global const float *in, global float *out) {
    int i = get_global_id(0);
    float4 v = vload4(i * 4, in); // FAULT: out-of-bounds read, argument 'in'
    out[i] = v.x + v.y + v.z + v.w;
}
