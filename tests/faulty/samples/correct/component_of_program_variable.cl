// Only one component of a program-scope vector is read and written.
// range: 1
// options: -cl-std=CL3.0
// argument out: int[1]
// after out: 4

global int4 counters = (int4)(1, 2, 3, 4);

kernel void component_of_program_variable(global int *out) {
    *out = counters.w++;
}
