//> --global-size 1024,1024
kernel void mandelbrot(global int *out, float scale, int most) {
    float2 c = (float2)(get_global_id(0), get_global_id(1)) * scale - 2, z = 0;
    int trips = 0;
    for (; trips < most && dot(z, z) < 4; trips++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = trips;
}
