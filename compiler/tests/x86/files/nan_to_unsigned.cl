// A NaN converts to the same unsigned integer in every variant.
//> launch 1 by 1
//> value zero i32 = 0
//> global out i32[1]
//> expect out = -2147483648
//> variant x86-64-v2 thorough
//> variant x86-64-v3 thorough
//> variant x86-64-v4 thorough

kernel void test(int zero, global uint *out) {
    local uint shared[1];
    shared[get_local_id(0)] = (uint)(0.0f / zero);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(out, shared[0]);
}
