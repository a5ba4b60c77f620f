// Widening a 32-bit id that crosses 2^31 or 2^32 does not keep its stride.
//> launch 32 by 32
//> global zero_extended i64[32]
//> global sign_extended i64[32]
//> value start i32 = 0x7ffffffe
//> expect zero_extended = 2147483646 2147483647 2147483648
//> expect sign_extended = 2147483646 2147483647 -2147483648
//> launch 32 by 32
//> value start i32 = -2
//> expect zero_extended = 4294967294 4294967295 0
//> expect sign_extended = -2 -1 0

kernel void test(global long *zero_extended, global long *sign_extended, uint start) {
    size_t id = get_global_id(0);
    uint sum = (uint)id + start;
    zero_extended[id] = sum;
    sign_extended[id] = (int)sum;
}
