// The guard has <= where it needs <.
// range: 64
// group: 16
// argument out: int[50]
// argument n: int = 50
// after out: i * i

kernel void inclusive_guard(global int *out, int n) {
    int i = get_global_id(0);
    if (i <= n)
        out[i] = i * i; // FAULT: out-of-bounds write, argument 'out'
}
