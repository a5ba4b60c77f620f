// The host has copied the input's flags for the output.
// range: 32
// argument in: read-only int[32] = i
// argument out: read-only int[32] = -1
// after out: -1

kernel void output_made_read_only(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i] = 2 * in[i]; // FAULT: write to read-only memory, argument 'out'
}
