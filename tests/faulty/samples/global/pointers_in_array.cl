// The planes are written in a loop, and the last is shorter than the others.
// range: 32
// argument red: int[32]
// argument green: int[32]
// argument blue: int[24]
// argument count: int = 3
// after green: 2
// after blue: 3

kernel void pointers_in_array(global int *red, global int *green, global int *blue, int count) {
    global int *planes[3] = {red, green, blue};
    for (int c = 0; c < count; c++)
        planes[c][get_global_id(0)] = c + 1; // FAULT: out-of-bounds write, argument 'blue'
}
