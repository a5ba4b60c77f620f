// A group that is narrower than a register.
//> launch 16x24 by 8x8
//> global out i32[384]
//> global in i32[384] = ramp 0 1
//> expect out = 0 16 32
//> expect out[23] = 368 1
//> expect out[383] = 383

kernel void test(global int *out, global const int *in) {
    local int tile[8][9];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 8 + y) * get_global_size(1) + get_group_id(1) * 8 + x] = tile[x][y];
}
