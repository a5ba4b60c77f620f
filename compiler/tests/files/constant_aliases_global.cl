// One buffer may be given both as `global` and as `constant`.
//> launch 16 by 16
//> global data i32[32] = 1
//> global same aliases data
//> expect data = 2 3 2 3
kernel void k(global int *data, constant int *same) {
    int i = 2 * get_global_id(0);
    data[i + 1] = same[i + 1] + 2;
    data[i] = same[i + 1] - same[i];
}
