// The view's stride is in bytes, and is used as a count of elements.
// range: 8 8
// argument image: read-only float[64] = 1
// argument out: float[64] = -1
// after out: i < 16

typedef struct {
    global const float *data;
    int stride;
} View;

float at(const View *view, int x, int y) {
    return view->data[y * view->stride + x]; // FAULT: out-of-bounds read, argument 'image'
}

kernel void pointer_in_struct(global const float *image, global float *out) {
    int x = get_global_id(0), y = get_global_id(1);
    View view = {image, 8 * sizeof(float)};
    out[y * 8 + x] = at(&view, x, y);
}
