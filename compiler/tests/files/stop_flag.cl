// A loop that watches a flag keeps its lanes.
//> launch 64 by 64
//> global out f32[64] = 1
//> global stop i32 = 0
//> value trips i32 = 4
//> expect out = 16
//> has fmul
//> has f32x
kernel void k(global float *out, volatile global int *stop, int trips) {
    float x = out[get_global_id(0)];
    for (int trip = 0; trip < trips && !*stop; trip++)
        x *= out[get_global_id(0)] + 1;
    out[get_global_id(0)] = x;
}
