// An interpreter whose variables stay in memory. Cases copy and swap them, and old values are used after the loop.
//> launch 40 by 20
//> global out i32[40] = random
//> value spread i32 = 1

#define TIMES_4(step, n) step(n) step(n + 1) step(n + 2) step(n + 3)
#define TIMES_16(step, n) TIMES_4(step, n) TIMES_4(step, n + 4) TIMES_4(step, n + 8) TIMES_4(step, n + 12)
#define TIMES_32(step, n) TIMES_16(step, n) TIMES_16(step, n + 16)
#define R(n) r[(n) % 32]
#define START(n) R(n) = x + (n);
#define MIX(n) case n: R(n) = R((n) * 7) * (n) + R((n) + 5); if (R((n) * 3) & 4) continue; R((n) + 9) = R(n); break;
#define SWAP(n) case n: kept = R(n), R(n) = R((n) * 5 + 1), R((n) * 5 + 1) = kept; break;
#define FOLD(n) x = x * 3 + R(n);

kernel void test(global uint *out, uint spread) {
    uint id = get_global_id(0), x = out[id], r[32], kept = 0, earlier = 0;
    TIMES_32(START, 0)
    for (uint trip = 0; trip < 50 + spread; trip++) {
        earlier = r[3];
        switch ((trip * 37 + id * spread) % 131) { TIMES_32(MIX, 0) TIMES_32(MIX, 32) TIMES_32(SWAP, 64) TIMES_32(MIX, 96) }
    }
    TIMES_32(FOLD, 0)
    out[id] = x + kept + earlier;
}
