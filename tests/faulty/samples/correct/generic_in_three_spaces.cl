// One function reads global, local and private memory, each to its end.
// range: 8
// group: 8
// options: -cl-std=CL3.0
// argument in: read-only int[16] = 1
// argument out: int[8]
// after out: 44 + 2 * i

int total(const int *p, int count) {
    int sum = 0;
    for (int j = 0; j < count; j++)
        sum += p[j];
    return sum;
}

kernel void generic_in_three_spaces(global const int *in, global int *out) {
    local int ids[8];
    int l = get_local_id(0), pair[2] = {l, l};
    ids[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[l] = total(in, 16) + total(ids, 8) + total(pair, 2);
}
