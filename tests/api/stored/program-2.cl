// The source of the stored binaries of formats 2 and 3, which were built with `-cl-std=CL3.0`.

constant int weights[4] = {1, 10, 100, 1000};
int launches = 5;
global int *counter = &launches;

__attribute__((noinline)) void weigh(int *value, uint place) { *value *= weights[place]; }

__attribute__((intel_reqd_sub_group_size(4)))
kernel void k(global int *out) {
    local int first;
    int value = out[get_global_id(0)];
    if (get_local_id(0) == 0) first = ++*counter;
    barrier(CLK_LOCAL_MEM_FENCE);
    weigh(&value, get_sub_group_local_id());
    out[get_global_id(0)] = sub_group_reduce_add(value) + 10000 * first;
}
