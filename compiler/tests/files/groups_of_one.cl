// Lanes run from group to group, also where the row of groups ends in the middle of a register.
//> launch 37x2 by 1x1
//> global out i32[74]
//> expect out[35] = 35 36 1000 1001
//> thorough lacks scatter
//> thorough has i32x

kernel void test(global int *out) {
    int x = get_group_id(0), y = get_group_id(1);
    out[y * get_num_groups(0) + x] = 1000 * y + x + get_local_id(0);
}
