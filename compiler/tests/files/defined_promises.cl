// Neither a false promise nor a variable that was never written takes the rest of the kernel with it.
// Not as SPIR-V: Clang's own optimizer believes the promises.
//> launch 2 by 2
//> global out i32[8] = 7
//> value n i32 = 5
//> expect out = 1 1  0 0  0 9  5 5
kernel void k(global int *out, int n) {
    int i = get_global_id(0), few[4], many[100];
    __builtin_assume(n < 4);
    out[i] = n >= 4;
    out[2 + i] = __builtin_constant_p(n);
    few[n & 3] = 9;
    out[4 + i] = few[i];
    out[6 + i] = (many[n] & 0) + n;
    if (n == 5)
        __builtin_unreachable();
}
