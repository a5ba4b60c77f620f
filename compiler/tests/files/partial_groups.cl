// The last groups are smaller, and their missing work-items write nothing and join no collective.
//> options -cl-std=CL3.0
//> launch 5x3 by 4x2 from 2x0
//> global out i32[15]
//> expect out = 408 408 408 408 402 408 408 408 408 402 404 404 404 404 401
//> launch 5x3 by 32x4 from 2x0
//> expect out[13] = 3215 3215
//> launch 5x3 by 5x1 from 2x0
//> expect out[13] = 505 505

kernel void test(global int *out) {
    int members = work_group_reduce_add(1);
    bool agrees = members == get_local_size(0) * get_local_size(1);
    out[get_global_linear_id()] = agrees * (100 * get_enqueued_local_size(0) + members);
}
