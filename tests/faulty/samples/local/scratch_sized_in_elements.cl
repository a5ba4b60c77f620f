// The host gives the number of elements where the number of bytes is due.
// range: 64
// group: 64
// argument in: read-only float[64] = i + 1
// argument out: float[64] = -1
// argument scratch: local char[64]
// after out: where(i < 48, 0, 64 - i)

kernel void scratch_sized_in_elements(global const float *in, global float *out, local float *scratch) {
    int l = get_local_id(0);
    scratch[l] = in[l]; // FAULT: out-of-bounds write, argument 'scratch'
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = scratch[63 - l]; // FAULT: out-of-bounds read, argument 'scratch'
}
