// When no lane passes the guard, not even an access with a uniform address may happen.
//> launch 40 by 8
//> global out i32[64] = 7
//> global keys i32[64] = ramp 0 1
//> value far i32 = 1000
//> expect out = 7 7

kernel void test(global int *out, global const int *keys, int far) {
    size_t id = get_global_id(0);
    if (keys[id] < 0) out[id] = keys[far];
    if (keys[id] > 100) out[-far] = 1;
    if (keys[id] == 64) atomic_inc(&out[far]);
}
