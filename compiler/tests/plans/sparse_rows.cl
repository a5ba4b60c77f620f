kernel void sparse_rows(global float *y, global const int *starts, global const int *columns,
                        global const float *values, global const float *x) {
    int row = get_global_id(0);
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    y[row] = sum;
}
