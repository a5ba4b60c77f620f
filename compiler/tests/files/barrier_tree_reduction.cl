//> launch 512 by 256
//> global sums i32[2]
//> global in i32[512] = ramp 0 1
//> local partial i32[256]
//> expect sums = 32640 98176
//> launch 8 by 4
//> expect sums = 6 22
//> launch 2 by 1
//> expect sums = 0 1
//> lacks gather
//> lacks scatter

kernel void test(global int *sums, global const int *in, local int *partial) {
    int lid = get_local_id(0);
    partial[lid] = in[get_global_id(0)];
    for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < distance) partial[lid] += partial[lid + distance];
    }
    if (lid == 0) sums[get_group_id(0)] = partial[0];
}
