// Empty, inner and whole fields, with the count differing between lanes.
//> launch 3 by 3
//> global count i32[3] = 0 4 32
//> global offset i32[3] = 32 8 0
//> global inserted i32[3]
//> global extended i32[3]
//> global plain i32[3]
//> global narrow i32[3]
//> global reversed i32[3]
//> expect inserted = -1 -2561 21
//> expect extended = 0 -6 2560
//> expect plain = 0 10 2560
//> expect narrow = 0 -1 -128
//> expect reversed = 0 32 4

kernel void test(global uint *count, global uint *offset, global int *inserted, global int *extended,
                 global uint *plain, global int *narrow, global uint *reversed) {
    int i = get_global_id(0);
    inserted[i] = bitfield_insert(-1, 21, offset[i], count[i]);
    extended[i] = bitfield_extract_signed(0xa00, offset[i], count[i]);
    plain[i] = bitfield_extract_unsigned(0xa00, offset[i], count[i]);
    narrow[i] = bitfield_extract_signed((uchar3)128, 8 - count[i] / 4, count[i] / 4).z;
    reversed[i] = bit_reverse((uchar)count[i]);
}
