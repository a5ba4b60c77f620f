// The last store tests whether its addresses are contiguous, by comparing two vectors of pointers.
//> launch 32 by 32
//> global ring i32[256] = ramp 0 1
//> global sums i32[32]
//> value trips i32 = 3
//> expect ring[30] = 1 1 32
//> expect sums = 0 3 6
//> variant x86-64-v2 compact thorough

kernel void test(global uint *ring, global uint *sums, int trips) {
    int id = get_global_id(0), trip = 0;
    do sums[id] += ring[(uchar)id];
    while (++trip < trips);
    ring[(uchar)id] = 1;
}
