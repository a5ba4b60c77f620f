// The source of the stored binaries of format 1, which were built with `-cl-std=CL3.0`.

constant int weights[4] = {1, 10, 100, 1000};

typedef struct {
    int scale;
    float shift;
} Line;

__attribute__((noinline)) void weigh(int *value, int place) { *value *= weights[place % 4]; }

__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void k(global int *out, global atomic_int *count, local int *mirror, Line line) {
    int place = get_local_id(0), value = out[get_global_id(0)];
    float whole;
    weigh(&value, place);
    mirror[place] = value * line.scale + fract(line.shift, &whole) * 4;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = mirror[3 - place] + work_group_reduce_add(1);
    atomic_fetch_add(count, 1);
}
