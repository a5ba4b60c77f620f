// There is no room for the terminator.
// range: 16
// argument out: char[64]
// after out: 48 + (i // 4 >> i % 4 & 1)

kernel void constant_index_write(global char *out) {
    int i = get_global_id(0);
    char bits[4];
    for (int j = 0; j < 4; j++)
        bits[j] = '0' + (i >> j & 1);
    bits[4] = 0; // FAULT: out-of-bounds write, variable 'bits'
    vstore4(vload4(0, bits), i, out);
}
