// Away from the edges a wide gang takes the straight arm of each selection. At them it must not.
//> launch 512 by 64
//> global out i32[512]
//> global in i32[512] = ramp 0 1
//> value n i32 = 512
//> expect out = 4 4 4 6
//> expect out[509] = 1018 1018 1018

kernel void test(global int *out, global const int *in, int n) {
    int x = get_global_id(0), left = x - 2, right = x + 2;
    out[x] = in[left < 0 ? -left : left] + in[right >= n ? 2 * n - right - 2 : right];
}
