// A flat group has one row, so a gang of several rows needs room in the frames for those that it lacks.
//> options -cl-std=CL3.0
//> launch 100x2 by 100x2
//> global out i32[200]
//> expect out[198] = 200 1
//> variant x86-64-v2 gang 4 4 0 1 0
//> variant x86-64-v2 gang 4 2 0 0 0

kernel void test(global int *out) {
    local int shared[200];
    int id = get_local_linear_id(), kept = out[id] + 1;
    shared[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    // This makes the group flat, and is then dropped.
    sub_group_ballot(1);
    out[id] = kept + shared[(id + 1) % 200];
}
