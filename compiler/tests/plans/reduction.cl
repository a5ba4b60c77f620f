//> --local-size 256
kernel void reduction(global float *sums, global const float *in, local float *part, int n) {
    int own = get_local_id(0);
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
    part[own] = sum;
    for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step) part[own] += part[own + step];
    }
    if (own == 0) sums[get_group_id(0)] = part[0];
}
