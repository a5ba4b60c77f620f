// Variables of the program start with their initializers, which may point at each other and at constants.
//> options -cl-std=CL3.0
//> launch 24 by 8
//> global out i32[24] = 0
//> expect out[0] = 1307 1408 1309
constant int steps[2] = {300, 400};
int slots[24] = {7, 8, 9};
struct { global int *slots; constant int *steps; } table = {slots, steps};

kernel void k(global int *out) {
    static global int base = 1000, zeros[24];
    int item = get_global_id(0);
    table.slots[item] += table.steps[item % 2];
    out[item] = slots[item] + base + zeros[item]++;
}
