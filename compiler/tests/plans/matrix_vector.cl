//> --argument n=1000
kernel void matrix_vector(global float *y, global const float *a, global const float *x, int n) {
    int row = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < n; i++) sum += a[row * n + i] * x[i];
    y[row] = sum;
}
