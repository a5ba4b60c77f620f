kernel void checksum(global uint *words, constant uint *table, int rounds) {
    uint word = words[get_global_id(0)];
    for (int round = 0; round < rounds; round++) word = word >> 4 ^ table[word & 15];
    words[get_global_id(0)] = word;
}
