// The kernel was changed to vectors, and the range still counts bytes.
// range: 64
// argument pixels: uchar[64]
// after pixels: where(i % 4 == 3, 255, 0)

kernel void cast_to_vector(global uchar *pixels) {
    global uchar4 *rgba = (global uchar4 *)pixels;
    rgba[get_global_id(0)] = (uchar4)(0, 0, 0, 255); // FAULT: out-of-bounds write, argument 'pixels'
}
