// The pointer steps before it writes, so it ends one row above the matrix.
// range: 8
// argument matrix: int[64] = -1
// argument n: int = 8
// after matrix: where(i < 56, 6 - i // 8, -1)

kernel void walk_backwards(global int *matrix, int n) {
    global int *p = matrix + (n - 1) * n + get_global_id(0);
    for (int row = 0; row < n; row++) {
        p -= n;
        *p = row; // FAULT: out-of-bounds write, argument 'matrix'
    }
}
