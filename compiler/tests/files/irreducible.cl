// A loop with two entries, which lanes choose between.
//> launch 20 by 20
//> global out i32[32]
//> expect out = 4 2 10 6 22

kernel void test(global int *out) {
    int id = get_global_id(0), value = 1, trips = 0;
    if (id & 1) goto middle;
top:
    value += 1;
middle:
    value *= 2;
    if (++trips <= id / 2) goto top;
    out[id] = value;
}
