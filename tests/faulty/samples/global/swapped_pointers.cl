// The two buffers change places after each step, and one of them is a row short.
// range: 8
// argument front: int[32] = 1
// argument back: int[28]
// argument steps: int = 2

kernel void swapped_pointers(global int *front, global int *back, int steps) {
    int row = get_global_id(0) * 4;
    global int *from = front, *to = back;
    for (int step = 0; step < steps; step++) {
        for (int x = 0; x < 4; x++) {
            int value = from[row + x]; // FAULT: out-of-bounds read, argument 'back'
            to[row + x] = value + 1; // FAULT: out-of-bounds write, argument 'back'
        }
        global int *old = from;
        from = to;
        to = old;
    }
}
