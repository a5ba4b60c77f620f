// The most work-items that a group may have, each with an array across a barrier.
//> launch 64x64 by 64x64
//> global out i32[4096]
//> local mirror i32[4096]
//> expect out = 4095 4096 4097
//> expect out[4095] = 4110

kernel void test(global int *out, local int *mirror) {
    int id = get_local_id(1) * get_local_size(0) + get_local_id(0), kept[40];
    for (int i = 0; i < 40; i++) kept[i] = id + i;
    mirror[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = mirror[4095 - id] + kept[id % 40];
}
