// The indices reach the last entries of a constant and a private table.
// range: 32
// argument out: int[32]
// after out: (i % 4) ** 2 + 10 * (i % 3)

constant int squares[4] = {0, 1, 4, 9};

kernel void masked_tables(global int *out) {
    int i = get_global_id(0), tens[3] = {0, 10, 20};
    out[i] = squares[i & 3] + tens[i % 3];
}
