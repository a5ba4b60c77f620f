// Memory with accesses of two sizes cannot be interleaved by lane at either.
//> launch 20 by 20
//> global out i32[20]
//> expect out = 0x111111ff 0x2222ff22 0x11ff1111 0xff222222 0x111111ff

kernel void test(global uint *out) {
    int id = get_global_id(0);
    uint words[2] = {0x11111111, 0x22222222};
    ((uchar *)words)[id % 2 * 4 + id % 4] = 0xff;
    out[id] = words[id % 2];
}
