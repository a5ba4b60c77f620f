// The log is a program-scope array with fewer entries than there are work-items.
// range: 32
// options: -cl-std=CL3.0
// argument out: int[32]
// after out: i

global int trace[16];

kernel void program_variable_log(global int *out) {
    int i = get_global_id(0);
    trace[i] = i; // FAULT: out-of-bounds write, variable 'trace'
    out[i] = i;
}
