// A generic pointer whose space depends on data: loads, stores, copies, atomics and questions.
//> options -cl-std=CL3.0
//> launch 40 by 20
//> global out i32[160] = 0
//> global home i32[80] = ramp 100 1
//> expect out[0] = 105 1 101 1   16 2 11 2   17 4 12 2
typedef struct { int first, second; } Pair;

kernel void k(global int4 *out, global Pair *home) {
    local Pair shared[20];
    int item = get_global_id(0), place = get_local_id(0);
    Pair own = {item + 10, 0}, copy;
    shared[place] = own;
    Pair *choices[3] = {&home[item], &shared[place], &own}, *pair = choices[item % 3], *none = item < 0 ? pair : 0;
    pair->second = item % 3 ? pair->first : pair->second;
    atomic_fetch_add((atomic_int *)&pair->first, 5);
    copy = *pair;
    int space = (to_global(pair) != 0) + 2 * (to_local(pair) != 0) + 4 * (to_private(pair) != 0);
    out[item] = (int4)(copy.first, space, copy.second, 1 + (item > 0) + (to_local(none) != 0));
}
