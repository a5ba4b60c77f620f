// Only the lanes that reach an operation take part, and they meet again after a branch or a loop.
//> options -cl-std=CL3.0
//> launch 64 by 32
//> global out i32[256] = 0
//> expect out[0] = 73 0 8 1   0 1 22 1   0 3 20 1   73 4 15 2
__attribute__((intel_reqd_sub_group_size(8)))
kernel void k(global int4 *out) {
    int lane = get_sub_group_local_id(), rounds = 0;
    int4 result = 0;
    if (lane % 3 == 0)
        result.x = sub_group_ballot(1).x;
    else
        result.z = sub_group_non_uniform_reduce_add(lane) + 4 - lane * 2 + 1;
    for (int i = 0; i < lane; i++)
        rounds += sub_group_elect() + (i == 1);
    result.y = sub_group_non_uniform_scan_inclusive_max(rounds) + lane / 2 * (lane < 4) + (lane == 3);
    if (lane % 3 == 0)
        result.z = 8 + sub_group_non_uniform_scan_exclusive_add(7);
    result.w = sub_group_clustered_reduce_min(lane, 2) / 2 + (lane != 2);
    out[get_global_id(0)] = result;
}
