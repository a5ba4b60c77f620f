// The value comes from the lane that is on, which is neither the first nor the last.
//> launch 34x2 by 17x2
//> global out i32[2]
//> expect out = 105 122

kernel void test(global int *out) {
    if (get_local_id(0) == 5 && get_local_id(1) == 1) out[get_group_id(0)] = get_global_id(1) * 100 + get_global_id(0);
}
