// The column numbers of this sparse matrix start at 1.
// range: 16
// argument starts: read-only int[17] = 3 * i
// argument columns: read-only int[48] = i % 16 + 1
// argument values: read-only float[48] = 0.5
// argument x: read-only float[16] = i
// argument y: float[16]

kernel void one_based_columns(global const int *starts, global const int *columns,
                              global const float *values, global const float *x, global float *y) {
    int row = get_global_id(0);
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++)
        sum += values[j] * x[columns[j]]; // FAULT: out-of-bounds read, argument 'x'
    y[row] = sum;
}
