// The mirror of i is n - 1 - i.
// range: 48
// argument in: read-only uchar[48] = i + 1
// argument out: uchar[48]
// argument n: int = 48
// after out: where(i == 0, 0, 49 - i)

kernel void reverse_from_length(global const uchar *in, global uchar *out, int n) {
    int i = get_global_id(0);
    out[n - i] = in[i]; // FAULT: out-of-bounds write, argument 'out'
}
