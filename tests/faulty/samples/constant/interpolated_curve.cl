// The interpolation reads the entry after the last.
// range: 32
// argument curve: read-only float[8] = i * i
// argument out: float[32]

kernel void interpolated_curve(constant float *curve, global float *out) {
    int i = get_global_id(0), knot = i / 4;
    out[i] = mix(curve[knot], curve[knot + 1], i % 4 / 4.0f); // FAULT: out-of-bounds read, argument 'curve'
}
