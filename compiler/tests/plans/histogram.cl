//> --local-size 256
kernel void histogram(global uint *bins, global const uchar *in, int n) {
    local uint own[256];
    own[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(own + in[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(bins + get_local_id(0), own[get_local_id(0)]);
}
