// The write stays inside the parent buffer, but leaves the sub-buffer.
// range: 256
// argument part: int[768][256:512] = -1
// after part: where((i > 256) & (i < 512), i - 257, -1)

kernel void past_sub_buffer(global int *part) {
    int i = get_global_id(0);
    part[i + 1] = i; // FAULT: out-of-bounds write, argument 'part'
}
