// The guard needs ||, as it lets through what is outside in one direction only.
// range: 16 16
// group: 8 8
// argument image: int[192]
// argument width: int = 16
// argument height: int = 12
// after image: 255

kernel void guard_with_and(global int *image, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width && y >= height)
        return;
    image[y * width + x] = 255; // FAULT: out-of-bounds write, argument 'image'
}
