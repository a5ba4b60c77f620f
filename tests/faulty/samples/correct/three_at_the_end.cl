// vload3 and vstore3 touch three elements, though their vectors have the size of four.
// range: 10
// argument in: read-only float[30] = i
// argument out: float[30]
// after out: 2 * i

kernel void three_at_the_end(global const float *in, global float *out) {
    vstore3(2 * vload3(get_global_id(0), in), get_global_id(0), out);
}
