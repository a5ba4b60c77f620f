// Only one work-item has a value to pass. With `noundef`, LLVM would let all of them take the branch.
//> launch 32 by 16
//> global out i32[32]
//> global next i32 = 5
//> expect next = 7
//> expect out[14] = 5 5 6 6

__attribute__((noinline)) int from_first(local int *slot, int value) {
    if (get_local_id(0) == 0) *slot = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    return *slot;
}

kernel void test(global int *out, global int *next) {
    local int slot;
    int ticket;
    if (get_local_id(0) == 0) ticket = atomic_inc(next);
    out[get_global_id(0)] = from_first(&slot, ticket);
}
