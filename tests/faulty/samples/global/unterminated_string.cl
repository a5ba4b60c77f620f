// The last word fills its slot, so no zero ends it.
// range: 4
// argument words: read-only char[32] = where((i % 8 < 5) | (i >= 24), 97, 0)
// argument lengths: int[4]
// after lengths: where(i < 3, 5, 8)

kernel void unterminated_string(global const char *words, global int *lengths) {
    global const char *start = words + get_global_id(0) * 8, *p = start;
    while (*p) // FAULT: out-of-bounds read, argument 'words'
        p++;
    lengths[get_global_id(0)] = p - start;
}
