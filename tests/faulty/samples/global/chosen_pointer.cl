// The index into the second part is not reduced by the length of the first.
// range: 48
// argument first: read-only int[32] = 1
// argument second: read-only int[16] = 2
// argument joined: int[48] = -1
// argument split: int = 32
// after joined: i < 32

kernel void chosen_pointer(global const int *first, global const int *second, global int *joined, int split) {
    int i = get_global_id(0);
    global const int *part = i < split ? first : second;
    joined[i] = part[i]; // FAULT: out-of-bounds read, argument 'second'
}
