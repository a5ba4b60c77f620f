// Each query, in a dimension that varies and runs past the last.
//> launch 4x6 by 2x3 from 10x20
//> global out i32[32]
//> expect out = 13 1 1 4 2 2 10 2
//> expect out[8] = 25 2 1 6 3 2 20 2
//> expect out[16] = 0 0 0 1 1 1 0 2 0 0 0 1 1 1 0 2

kernel void test(global int8 *out) {
    if (get_global_id(0) != 13 || get_global_id(1) != 25) return;
    for (uint dim = 0; dim < get_global_size(0); dim++) {
        out[dim] = (int8)(get_global_id(dim), get_local_id(dim), get_group_id(dim), get_global_size(dim),
                          get_local_size(dim), get_num_groups(dim), get_global_offset(dim), get_work_dim());
    }
}
