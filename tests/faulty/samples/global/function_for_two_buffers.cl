// One function fills both planes, and the chroma plane is half as long.
// range: 32
// argument luma: uchar[32]
// argument chroma: uchar[16]
// after luma: 16
// after chroma: 128

void put(global uchar *plane, int x, uchar value) {
    plane[x] = value; // FAULT: out-of-bounds write, argument 'chroma'
}

kernel void function_for_two_buffers(global uchar *luma, global uchar *chroma) {
    put(luma, get_global_id(0), 16);
    put(chroma, get_global_id(0), 128);
}
