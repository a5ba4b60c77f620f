// The sub-buffer is read-only because its parent is.
// range: 256
// argument part: read-only int[512][256:512] = i
// after part: i

kernel void inherited_by_sub_buffer(global int *part) {
    part[get_global_id(0)] *= 2; // FAULT: write to read-only memory, argument 'part'
}
