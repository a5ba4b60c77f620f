// The stencil expects a halo, which only the parent buffer has.
// range: 256
// argument part: int[768][256:512] = 5
// argument out: int[256]
// after out: where(i == 0, 5, 10)

kernel void before_sub_buffer(global const int *part, global int *out) {
    int i = get_global_id(0);
    out[i] = part[i - 1] + part[i]; // FAULT: out-of-bounds read, argument 'part'
}
