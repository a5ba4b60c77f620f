// Cases fall through, share a body, and leave the loop around them.
//> launch 24 by 8
//> global out i32[32]
//> expect out = 1022 1020 0 0 400 1200 1022

kernel void test(global int *out) {
    int id = get_global_id(0), sum = 0;
    for (int i = 0; i < 2; i++) {
        switch (id % 6) {
        case 0: sum += 1;
        case 1: sum += 10; break;
        case 2:
        case 3: return;
        case 4: sum += 200; continue;
        default: sum += 100;
        }
        sum += 500;
    }
    out[id] = sum;
}
