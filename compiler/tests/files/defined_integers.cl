// Signed arithmetic wraps, an index into a vector too, and the least number is its own absolute value.
//> launch 2 by 2
//> global out i32[10] = 7
//> value most i32 = 2147483647
//> value place i32 = 6
//> expect out = 1 0  -1073741824 -1073741823  -2147483648 2147483647  30 40  32 31
kernel void k(global int *out, int most, int place) {
    int i = get_global_id(0);
    int4 v = {10, 20, 30, 40};
    out[i] = most + i > most - 1;
    out[2 + i] = (most + 1 + i) / 2;
    out[4 + i] = abs(most + 1 + i);
    out[6 + i] = v[place + i];
    out[8 + i] = clz(place - 6 + i);
}
