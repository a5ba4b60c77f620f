"""Dynamic programming, searches, graphs and ciphers."""

from typing import Any

import numpy as np
from case import Case, Suite, i32, integers, u32, zeros

suite = Suite()


@suite
def sequence_alignment() -> Case:
    """A wavefront of tiles, and in each tile a wavefront of 16 work-items between barriers."""
    source = """
    #define B 16
    int best_of(int a, int b, int c) { int m = a > b ? a : b; return m > c ? m : c; }
    __kernel void align(__global const uchar *query, __global const uchar *subject, __constant int *matrix,
                        __global int *score, int pitch, int gap, int diagonal, int first) {
        __local int tile[B + 1][B + 1], match[B][B];
        int t = get_local_id(0), bx = first + get_group_id(0), by = diagonal - bx;
        int corner = by * B * pitch + bx * B;
        if (t == 0) tile[0][0] = score[corner];
        tile[0][t + 1] = score[corner + t + 1];
        tile[t + 1][0] = score[corner + (t + 1) * pitch];
        for (int r = 0; r < B; r++) match[r][t] = matrix[query[by * B + r] * 20 + subject[bx * B + t]];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int wave = 0; wave < 2 * B - 1; wave++) {
            int r = wave - t;
            if (r >= 0 && r < B)
                tile[r + 1][t + 1] = best_of(tile[r][t] + match[r][t], tile[r + 1][t] - gap,
                                             tile[r][t + 1] - gap);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (int r = 1; r <= B; r++) score[corner + r * pitch + t + 1] = tile[r][t + 1];
    }"""
    tiles, gap = 96, 4
    n = 16 * tiles
    query, subject = (integers(n, high=20, dtype=np.uint8, seed=seed) for seed in (0, 1))
    matrix, score = integers(20, 20, high=12, seed=2) - 5, zeros(n + 1, n + 1, dtype=i32)
    score[0] = score[:, 0] = -gap * np.arange(n + 1)
    launches = []
    for diagonal in range(2 * tiles - 1):
        first, last = max(0, diagonal - tiles + 1), min(diagonal, tiles - 1)
        arguments = [query, subject, matrix, score, i32(n + 1), i32(gap), i32(diagonal), i32(first)]
        launches.append(("align", (16 * (last - first + 1),), (16,), arguments))
    return Case(source, launches, [score])


@suite
def edit_distance() -> Case:
    """Each work-item fills a private table for a word of its own length."""
    source = """
    #define MAX_LENGTH 32
    __kernel void distances(__global const char *words, __global const int *starts, int count,
                            __constant char *pattern, int pattern_length, __global int *result) {
        int id = get_global_id(0);
        if (id >= count) return;
        __global const char *word = words + starts[id];
        int length = starts[id + 1] - starts[id];
        int row[MAX_LENGTH + 1];
        for (int j = 0; j <= length; j++) row[j] = j;
        for (int i = 1; i <= pattern_length; i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= length; j++) {
                int above = row[j], cost = pattern[i - 1] == word[j - 1] ? 0 : 1;
                row[j] = min(min(above + 1, row[j - 1] + 1), diagonal + cost);
                diagonal = above;
            }
        }
        result[id] = row[length];
    }"""
    n, length = 50_000, 14
    starts = np.concatenate([[0], np.cumsum(4 + integers(n, high=21))]).astype(i32)
    words = 97 + integers(int(starts[-1]), high=8, dtype=np.int8, seed=1)
    pattern, out = 97 + integers(length, high=8, dtype=np.int8, seed=2), zeros(n, dtype=i32)
    return Case(
        source, [("distances", (50_048,), (128,), [words, starts, i32(n), pattern, i32(length), out])], [out]
    )


@suite
def floyd_warshall() -> Case:
    """One launch for each vertex, in place, with stores that become rare."""
    source = """
    __kernel void start(__global const uint *edges, __global uint *distance, __global uint *via) {
        size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
        distance[i] = edges[i];
        via[i] = UINT_MAX;
    }
    __kernel void relax(__global uint *distance, __global uint *via, const uint nodes, const uint k) {
        int to = get_global_id(0), from = get_global_id(1);
        uint direct = distance[from * nodes + to];
        uint detour = distance[from * nodes + k] + distance[k * nodes + to];
        if (detour < direct) {
            distance[from * nodes + to] = detour;
            via[from * nodes + to] = k;
        }
    }"""
    n = 320
    edges = 1 + integers(n, n, high=1000, dtype=u32)
    np.fill_diagonal(edges, 0)
    distance, via = zeros(n, n, dtype=u32), zeros(n, n, dtype=u32)
    start = ("start", (n, n), None, [edges, distance, via])
    steps = [("relax", (n, n), (8, 8), [distance, via, u32(n), u32(k)]) for k in range(n)]
    return Case(source, [start, *steps], [distance, via])


@suite
def binary_search_u64() -> Case:
    """Each work-item looks for one key, and leaves the loop when it finds it."""
    source = """
    __kernel void find(__global const ulong *sorted, uint size, __global const ulong *keys,
                       __global int *positions) {
        size_t id = get_global_id(0);
        ulong key = keys[id];
        int low = 0, high = size - 1, found = -1;
        while (low <= high) {
            int middle = low + (high - low) / 2;
            ulong value = sorted[middle];
            if (value == key) { found = middle; break; }
            if (value < key) low = middle + 1;
            else high = middle - 1;
        }
        positions[id] = found;
    }"""
    n, size = 500_000, 100_000
    table = np.sort(integers(size, high=1 << 62, dtype=np.uint64))
    keys = table[integers(n, high=size, seed=1)] + integers(n, high=2, dtype=np.uint64, seed=2)
    out = zeros(n, dtype=i32)
    return Case(source, [("find", (n,), None, [table, u32(size), keys, out])], [out])


@suite
def breadth_first() -> Case:
    """Level by level over all vertices: few are active at first, and their degrees differ."""
    source = """
    typedef struct { int first_edge; int edge_count; } Vertex;
    __kernel void reset(__global int *depth, __global char *frontier, int count) {
        int v = get_global_id(0);
        if (v < count) { depth[v] = v == 0 ? 0 : -1; frontier[v] = v == 0; }
    }
    __kernel void expand(__global const Vertex *vertices, __global const int *edges,
                         __global const char *frontier, __global const int *depth,
                         volatile __global int *reached, int count) {
        int v = get_global_id(0);
        if (v < count && frontier[v]) {
            for (int e = vertices[v].first_edge; e < vertices[v].first_edge + vertices[v].edge_count; e++) {
                int neighbour = edges[e];
                if (depth[neighbour] < 0) atomic_xchg(&reached[neighbour], 1);
            }
        }
    }
    __kernel void advance(__global char *frontier, __global int *depth, __global int *reached,
                          int level, int count) {
        int v = get_global_id(0);
        if (v >= count) return;
        frontier[v] = reached[v];
        if (reached[v]) { depth[v] = level; reached[v] = 0; }
    }"""
    n, size = 250_000, (250_112,)
    degrees = 1 + integers(n, high=10)
    vertices = np.stack([np.cumsum(degrees) - degrees, degrees], axis=1).astype(i32)
    edges = integers(int(degrees.sum()), high=n, seed=1)
    depth, frontier, reached = zeros(n, dtype=i32), zeros(n, dtype=np.int8), zeros(n, dtype=i32)
    start = ("reset", size, (256,), [depth, frontier, i32(n)])
    steps: list[Any] = []
    for level in range(1, 13):
        steps.append(("expand", size, (256,), [vertices, edges, frontier, depth, reached, i32(n)]))
        steps.append(("advance", size, (256,), [frontier, depth, reached, i32(level), i32(n)]))
    return Case(source, [start, *steps], [depth])


@suite
def hash_join() -> Case:
    """Probes an open-addressed table of structs with 64-bit keys."""
    source = """
    typedef struct { ulong key; uint row; uint price; } Slot;
    inline uint slot_of(ulong key, uint bits) { return (uint)((key * 0x9E3779B97F4A7C15UL) >> (64 - bits)); }
    __kernel void probe(__global const Slot *table, uint bits, __global const ulong *keys,
                        __global const ushort *quantity, __global long *revenue, uint count) {
        uint i = get_global_id(0);
        if (i >= count) return;
        ulong key = keys[i];
        long result = -1;
        for (uint s = slot_of(key, bits); table[s].key != 0; s = (s + 1) & ((1u << bits) - 1)) {
            if (table[s].key == key) {
                result = (long)table[s].price * quantity[i];
                break;
            }
        }
        revenue[i] = result;
    }"""
    n, bits = 1_000_000, 15
    known = 1 + integers(30_000, high=1 << 60, dtype=np.uint64)
    table = np.zeros(1 << bits, [("key", "u8"), ("row", "u4"), ("price", "u4")])
    for row, key in enumerate(known[:20_000].tolist()):
        slot = (key * 0x9E3779B97F4A7C15 % (1 << 64)) >> (64 - bits)
        while table["key"][slot]:
            slot = (slot + 1) % len(table)
        table[slot] = (key, row, key % 99_991)
    keys, quantity = (
        known[integers(n, high=len(known), seed=1)],
        integers(n, high=500, dtype=np.uint16, seed=2),
    )
    out = zeros(n, dtype=np.int64)
    return Case(
        source, [("probe", (1_000_192,), (256,), [table, u32(bits), keys, quantity, out, u32(n)])], [out]
    )


@suite
def aes_bytes() -> Case:
    """The rounds of AES on a private array of bytes. The S-box is an arbitrary permutation."""
    source = """
    uchar twice(uchar v) { return (uchar)((v << 1) ^ ((v & 0x80) ? 0x1b : 0)); }
    void add_key(uchar *state, __constant uchar *key) {
        for (int i = 0; i < 16; i++) state[i] ^= key[i];
    }
    void substitute_and_shift(uchar *state, __constant uchar *sbox) {
        uchar moved[16];
        for (int i = 0; i < 16; i++) moved[i] = sbox[state[(i + 4 * (i % 4)) % 16]];
        for (int i = 0; i < 16; i++) state[i] = moved[i];
    }
    void mix_columns(uchar *state) {
        for (int c = 0; c < 4; c++) {
            uchar *s = state + 4 * c, first = s[0], all = s[0] ^ s[1] ^ s[2] ^ s[3];
            s[0] ^= all ^ twice(s[0] ^ s[1]);
            s[1] ^= all ^ twice(s[1] ^ s[2]);
            s[2] ^= all ^ twice(s[2] ^ s[3]);
            s[3] ^= all ^ twice(s[3] ^ first);
        }
    }
    __kernel void encrypt(__global const uchar *plain, __global uchar *cipher, __constant uchar *keys,
                          __constant uchar *sbox, uint rounds) {
        size_t offset = get_global_id(0) * 16;
        uchar state[16];
        for (int i = 0; i < 16; i++) state[i] = plain[offset + i];
        add_key(state, keys);
        for (uint r = 1; r <= rounds; r++) {
            substitute_and_shift(state, sbox);
            if (r != rounds) mix_columns(state);
            add_key(state, keys + 16 * r);
        }
        for (int i = 0; i < 16; i++) cipher[offset + i] = state[i];
    }"""
    n = 1 << 17
    plain, keys = (
        integers(n, 16, high=256, dtype=np.uint8),
        integers(11, 16, high=256, dtype=np.uint8, seed=1),
    )
    sbox, out = np.random.default_rng(2).permutation(256).astype(np.uint8), zeros(n, 16, dtype=np.uint8)
    return Case(source, [("encrypt", (n,), (128,), [plain, out, keys, sbox, u32(10)])], [out])


@suite
def miller_rabin() -> Case:
    """Remainders of 64-bit products, in loops that most work-items leave early."""
    source = """
    ulong power_mod(ulong base, ulong exponent, ulong modulus) {
        ulong result = 1;
        while (exponent > 0) {
            if (exponent & 1) result = result * base % modulus;
            base = base * base % modulus;
            exponent >>= 1;
        }
        return result;
    }
    bool passes(ulong n, ulong witness) {
        ulong odd = n - 1;
        int twos = 0;
        while (odd % 2 == 0) { odd /= 2; twos++; }
        ulong x = power_mod(witness, odd, n);
        if (x == 1 || x == n - 1) return true;
        for (int i = 1; i < twos; i++) {
            x = x * x % n;
            if (x == n - 1) return true;
        }
        return false;
    }
    __kernel void primes(ulong first, __global uchar *is_prime) {
        ulong n = first + 2 * get_global_id(0);
        is_prime[get_global_id(0)] = n % 3 && n % 5 && n % 7 && passes(n, 2) && passes(n, 7) && passes(n, 61);
    }"""
    n = 1 << 17
    out = zeros(n, dtype=np.uint8)
    return Case(source, [("primes", (n,), (64,), [np.uint64(3_000_000_001), out])], [out])


@suite
def crc32_pages() -> Case:
    """Groups of one work-item, each of which walks a page of bytes through a table."""
    source = """
    __kernel void checksum(__global const uchar *data, __global const uint *table, uint page_size,
                           __global uint *sums) {
        __global const uchar *p = data + get_group_id(0) * page_size, *end = p + page_size;
        uint crc = 0xFFFFFFFFu;
        while (p != end) crc = table[(crc ^ *p++) & 0xFF] ^ (crc >> 8);
        sums[get_group_id(0)] = ~crc;
    }"""
    pages, page_size = 2000, 4096
    table = np.arange(256, dtype=u32)
    for _ in range(8):
        table = (table >> 1) ^ (table & 1) * u32(0xEDB88320)
    data, out = integers(pages, page_size, high=256, dtype=np.uint8), zeros(pages, dtype=u32)
    return Case(source, [("checksum", (pages,), (1,), [data, table, u32(page_size), out])], [out])
