// A value of exactly 1 falls into a bin that does not exist.
// range: 65
// argument values: read-only float[65] = i / 64
// argument bins: int[8]
// after bins: 8

kernel void histogram_top_value(global const float *values, global int *bins) {
    int bin = (int)(values[get_global_id(0)] * 8);
    atomic_inc(&bins[bin]); // FAULT: out-of-bounds write, argument 'bins'
}
