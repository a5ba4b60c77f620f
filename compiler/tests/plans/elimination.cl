//> --argument n=2048
kernel void elimination(global float *a, int pivot, int n) {
    int x = get_global_id(0) + pivot + 1, y = get_global_id(1) + pivot + 1;
    if (x < n && y < n) a[y * n + x] -= a[y * n + pivot] * a[pivot * n + x];
}
