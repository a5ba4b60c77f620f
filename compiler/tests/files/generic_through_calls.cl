// A function that stays a call gets a version for the spaces that it is called with, and tests no tag.
//> options -cl-std=CL3.0
//> launch 32 by 16
//> global out f32[32] = ramp 1 1
//> expect out[0] = 12 20
//> lacks i64x4 62
//> lacks i64x8 62
//> lacks i64x16 62
__attribute__((noinline)) void add(float *to, const float *from) { *to += *from; }
__attribute__((noinline)) void add_twice(float *to, const float *from) { add(to, from); add(to, from); }

kernel void k(global float *out) {
    local float shared[16];
    float own = 1, *mine = &shared[get_local_id(0)], *result = &out[get_global_id(0)];
    *mine = 0;
    add_twice(mine, result);
    add(&own, mine);
    add_twice(result, &own);
    add(result, &own);
    add(result, mine);
    *result -= *mine / 2 - 1;
}
