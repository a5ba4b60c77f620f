// Twelve states that all lead to each other, with values of several types.
//> launch 40 by 20
//> global out i32[40] = random

#define STATE(name, step, odd, even) \
    name: step; \
    x = x * 5 + 3; \
    if (++trips > 40) goto end; \
    if (x & 64) goto odd; \
    if (x & 256) goto even;

kernel void test(global uint *out) {
    uint id = get_global_id(0), x = out[id], y = id, trips = 0;
    float z = 1;
    ulong w = 2;
    STATE(a, y += x, g, k)
    STATE(b, z = z / 2 + (x & 7), j, a)
    STATE(c, w = w * 3 + y, l, e)
    STATE(d, y ^= x >> 3, b, i)
    STATE(e, for (uint n = 0; n < (x & 3); n++) y = y * 3 + n, h, c)
    STATE(f, x += w >> 5, d, b)
    STATE(g, z += 1, c, f)
    STATE(h, y *= 7, e, d)
    STATE(i, w ^= x, g, f)
    STATE(j, x ^= y, h, a)
    STATE(k, y -= trips, i, j)
    STATE(l, w += 9, k, d)
end:
    out[id] = x + y + (uint)z + (w >> 9);
}
