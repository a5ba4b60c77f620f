// With `noalias`, LLVM would reuse the first load after the barriers.
//> launch 32 by 16
//> global out i32[32]
//> global data i32[2] = 1
//> local tile i32[16]
//> expect out = 1020 1021
//> expect out[31] = 1035

kernel void test(global int *restrict out, global int *restrict data, local int *restrict tile) {
    size_t lid = get_local_id(0), group = get_group_id(0);
    int before = data[group];
    tile[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (lid == 3) {
        data[group] = 20;
        for (int i = 0; i < 16; i++) tile[i] = i;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    out[get_global_id(0)] = before * 1000 + data[group] + tile[lid];
}
