// Sub-groups are runs of linear ids, whether they are parts of rows, whole rows, or straddle rows.
//> options -cl-std=CL3.0
//> launch 80 by 40
//> global sums i32[480] = 0
//> global scans i32[480] = 0
//> global turned i32[480] = 0
//> expect sums[31] = 376 284
//> expect scans[15] = 105 0 16
//> expect turned[14] = 15 0 17
//> launch 16x12 by 8x6
//> expect sums[0] = 184
//> expect turned[7] = 16
//> launch 12x5x2 by 6x5x2
//> expect sums[0] = 204
//> launch 64x3 by 32x3
//> launch 2x40 by 1x40
//> launch 21x7 by 8x4
//> expect sums[16] = 664
//> launch 50 by 32
//> expect sums[48] = 97
kernel void k(global int *sums, global int *scans, global int *turned) {
    int item = get_global_linear_id(), next = (get_sub_group_local_id() + 1) % get_sub_group_size();
    sums[item] = sub_group_reduce_add(item);
    scans[item] = sub_group_scan_exclusive_add(item);
    turned[item] = sub_group_shuffle(item, next);
}
