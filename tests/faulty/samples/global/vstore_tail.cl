// The length is no multiple of four, so the last vector hangs over the end.
// range: 8
// argument out: float[30]
// argument n: int = 30

kernel void vstore_tail(global float *out, int n) {
    int i = get_global_id(0);
    if (i * 4 < n)
        vstore4((float4)(1.0f), i, out); // FAULT: out-of-bounds write, argument 'out'
}
