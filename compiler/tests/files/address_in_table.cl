// A buffer may be reached through an address that another buffer, or a structure, holds.
//> launch 4 by 4
//> global out i32[4]
//> global data i32[8] = ramp 10 1
//> global table i64[2] = &data &data[4]
//> value link i64[2] = 100 &data[2]
//> expect out = 122 128 126 132

typedef struct { ulong addend, address; } Link;

kernel void test(global int *out, global int *data, global ulong *table, Link link) {
    int id = get_global_id(0);
    out[id] = ((global int *)table[id % 2])[id] + ((global int *)link.address)[id] + link.addend;
}
