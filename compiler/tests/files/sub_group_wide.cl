// A sub-group may have more lanes than any register, and exchange data through local memory without a
// barrier of the whole group.
//> options -cl-std=CL3.0
//> launch 192 by 96
//> global out f64[192] = ramp 0 1
//> global bytes i8[192] = ramp 0 1
//> expect out[0] = 527 526
//> expect bytes[0] = 5 4 7 6
__attribute__((intel_reqd_sub_group_size(32)))
kernel void k(global double *out, global uchar *bytes) {
    local double mirror[96];
    size_t item = get_global_id(0), place = get_local_id(0);
    mirror[place] = out[item];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = mirror[place ^ 31] + sub_group_reduce_add(out[item]);
    bytes[item] = sub_group_shuffle_xor(bytes[item], 5);
}
