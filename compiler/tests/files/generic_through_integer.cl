// A pointer keeps its space on its way through an integer, from a named pointer to a generic one and back.
//> options -cl-std=CL3.0
//> launch 32 by 16
//> global out i32[32] = 0
//> expect out = 0 103 206 309
kernel void k(global int *out) {
    local int shared[16];
    int i = get_global_id(0), l = get_local_id(0);
    char raw[96];
    int *own = (int *)(((uintptr_t)raw + 15) & ~(uintptr_t)15);
    for (int j = 0; j < 16; j++)
        own[j] = i + j;
    int *slot = (int *)((uintptr_t)shared + 4 * l);
    *slot = 100 * i;
    out[i] = own[l] + *(local int *)(uintptr_t)slot + ((uintptr_t)slot - (uintptr_t)shared) / 4;
}
