// Ids beyond 32 bits.
//> launch 20x2 by 5x1 from 4294967290x8589934592
//> global out i64[40]
//> expect out[5] = 12884901887 12884901888
//> expect out[39] = 12884901902

kernel void test(global ulong *out) {
    size_t x = get_global_id(0), y = get_global_id(1);
    out[(y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0)] = x + y;
}
