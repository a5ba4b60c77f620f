// The host packs three floats a point, but a float3 takes the room of four.
// range: 16
// argument points: read-only float[48] = i
// argument lengths: float[16]

kernel void packed_float3(global const float3 *points, global float *lengths) {
    int i = get_global_id(0);
    lengths[i] = length(points[i]); // FAULT: out-of-bounds read, argument 'points'
}
