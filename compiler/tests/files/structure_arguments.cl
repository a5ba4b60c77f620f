// A structure passed by value is each work-item's, and each call's, own copy.
//> launch 10 by 5
//> global out i32[10]
//> value table i32[4] = 10 20 30 40
//> value scale i8 = -2
//> expect out = 980 3058 4136 5214 1372

typedef struct { int entries[4]; } Table;

__attribute__((noinline)) int spoil(Table table, int at) {
    int entry = table.entries[at];
    table.entries[at] = 0;
    return entry + table.entries[0];
}

kernel void test(global int *out, Table table, char scale) {
    int id = get_global_id(0);
    table.entries[id % 4] += id;
    int sum = spoil(table, id % 4);
    out[id] = sum * 100 + table.entries[id % 4] * scale;
}
