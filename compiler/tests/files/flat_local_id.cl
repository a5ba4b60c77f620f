// Rows start at a multiple of their width, so neither the mask nor the shift scrambles them.
//> launch 128 by 128
//> global out i32[128]
//> global in i32[160] = ramp 0 1
//> value pitch i32 = 40
//> expect out[31] = 31 40
//> expect out[127] = 151
//> lacks gather

kernel void test(global int *out, global const int *in, int pitch) {
    uint id = get_local_id(0);
    out[id] = in[(id >> 5) * pitch + (id & 31)];
}
