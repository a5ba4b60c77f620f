// Lanes leave two loops at once, by three different ways.
//> launch 33 by 11
//> global out i32[64] = -1
//> expect out = 0 1 -1 3 10 11 -1 13
//> expect out[12] = 1000

kernel void test(global int *out) {
    int id = get_global_id(0), row, column;
    for (row = 0; row < 3; row++) {
        for (column = 0; column < 4; column++) {
            if (row * 4 + column != id) continue;
            if (column == 2) return;
            goto found;
        }
    }
    out[id] = 1000;
    return;
found:
    out[id] = row * 10 + column;
}
