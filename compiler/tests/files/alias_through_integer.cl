// One buffer is reached as an argument, through an integer, and from null.
//> launch 32 by 8
//> global data i32[32] = 0
//> value address i64 = &data[0]
//> expect data = 86 86 86 86
kernel void k(global int *data, ulong address) {
    size_t i = get_global_id(0);
    data[i] = 1;
    ((global int *)address)[i] += 41;
    ((global int *)((global char *)0 + address))[i] += 1;
    data[i] *= 2;
}
