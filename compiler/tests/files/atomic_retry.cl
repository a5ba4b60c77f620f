// A floating-point sum by compare and swap.
//> launch 40 by 20
//> global sum f32
//> expect sum = 780

kernel void test(volatile global float *sum) {
    uint old;
    do old = as_uint(*sum);
    while (atomic_cmpxchg((volatile global uint *)sum, old, as_uint(as_float(old) + get_global_id(0))) != old);
}
