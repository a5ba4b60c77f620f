// The call has its source and destination the wrong way round.
// range: 8
// argument in: read-only float[32] = i
// argument out: float[32]
// after in: i

void copy_four(global float *to, global float *from, int i) {
    vstore4(vload4(i, from), i, to); // FAULT: write to read-only memory, argument 'in'
}

kernel void arguments_swapped(global float *in, global float *out) {
    copy_four(in, out, get_global_id(0));
}
