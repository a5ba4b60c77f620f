// A pointer may stand just past the end, and a negative index may come back from there.
// range: 4
// argument in: read-only int[32] = i
// argument out: int[4]
// after out: 72 * i + 35

kernel void pointer_to_the_end(global const int *in, global int *out) {
    global const int *p = in + 8 * get_global_id(0), *end = p + 8;
    int sum = end[-1];
    while (p != end)
        sum += *p++;
    out[get_global_id(0)] = sum;
}
