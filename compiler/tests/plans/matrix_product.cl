//> --global-size 1024,1024
kernel void matrix_product(global float *c, global const float *a, global const float *b, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < n; i++) sum += a[y * n + i] * b[i * n + x];
    c[y * n + x] = sum;
}
