// So many edges meet that quick code is generated without optimization.
//> launch 40 by 20
//> global out i32[40] = random
//> value key i32 = 77

#define TIMES_4(step, n) step(n) step(n + 1) step(n + 2) step(n + 3)
#define TIMES_16(step, n) TIMES_4(step, n) TIMES_4(step, n + 4) TIMES_4(step, n + 8) TIMES_4(step, n + 12)
#define TIMES_80(step, n) \
    TIMES_16(step, n) TIMES_16(step, n + 16) TIMES_16(step, n + 32) TIMES_16(step, n + 48) TIMES_16(step, n + 64)
#define TIMES_320(step, n) TIMES_80(step, n) TIMES_80(step, n + 80) TIMES_80(step, n + 160) TIMES_80(step, n + 240)
#define CASE(n) case n: x = x * (n) + (x >> 3); break;

kernel void test(global uint *out, uint key) {
    uint id = get_global_id(0), x = out[id];
    for (uint trip = 0; trip < key; trip++)
        switch ((trip * key) % 967) { TIMES_320(CASE, 0) TIMES_320(CASE, 320) TIMES_320(CASE, 640) }
    out[id] = x;
}
