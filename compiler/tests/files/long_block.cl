// Instruction selection gets this block in pieces, with a mask and a sum that live across the cuts.
//> launch 21 by 21
//> global in i32[21]
//> global out i32[21]
//> expect out[18] = 0 1024 0

#define FOUR(statement) statement statement statement statement

kernel void test(global volatile int *in, global int *out) {
    int i = get_global_id(0), sum = 0;
    if (i & 1) {
        FOUR(FOUR(FOUR(FOUR(FOUR(sum += in[i] + 1;)))))
    }
    out[i] = sum;
}
