// Every element of the sub-buffer is written, and no other.
// range: 256
// argument part: int[768][256:512] = -1
// after part: where((i >= 256) & (i < 512), 511 - i, -1)

kernel void whole_sub_buffer(global int *part) {
    part[255 - get_global_id(0)] = get_global_id(0);
}
