// The index is unsigned, so the guard is always true and the index wraps to four billion.
// range: 32
// argument in: read-only int[32] = i + 1
// argument out: int[32] = -1
// argument lag: uint = 2
// after out: where(i < 2, 0, i - 1)

kernel void unsigned_wrap(global const int *in, global int *out, uint lag) {
    uint i = get_global_id(0);
    if (i - lag >= 0)
        out[i] = in[i - lag]; // FAULT: out-of-bounds read, argument 'in'
}
