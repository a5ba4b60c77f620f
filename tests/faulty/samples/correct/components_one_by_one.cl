// Work-items write different components of the same vector.
// range: 16
// group: 16
// argument out: float[8]
// after out: 4 * i + 1

kernel void components_one_by_one(global float *out) {
    local float2 points[8];
    int l = get_local_id(0);
    if (l % 2 == 0)
        points[l / 2].x = l;
    else
        points[l / 2].y = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 8)
        out[l] = points[l].x + points[l].y;
}
