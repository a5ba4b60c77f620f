// The top slice has nothing above it.
// range: 4 4 4
// argument volume: read-only int[64] = 1
// argument slope: int[64] = 9
// after slope: where(i < 48, 0, -1)

kernel void volume_top_slice(global const int *volume, global int *slope) {
    int i = (get_global_id(2) * 4 + get_global_id(1)) * 4 + get_global_id(0);
    slope[i] = volume[i + 16] - volume[i]; // FAULT: out-of-bounds read, argument 'volume'
}
