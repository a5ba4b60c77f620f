// A polynomial of degree 3 has four coefficients.
// range: 16
// argument out: float[16]
// after out: 1 + 2 * i + 3 * i * i

kernel void constant_index_read(global float *out) {
    float x = get_global_id(0), c[3] = {1, 2, 3};
    out[get_global_id(0)] = ((c[3] * x + c[2]) * x + c[1]) * x + c[0]; // FAULT: out-of-bounds read, variable 'c'
}
