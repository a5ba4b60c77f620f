kernel void bodies(global double4 *pull, global const double4 *body, int n) {
    double3 own = body[get_global_id(0)].xyz, sum = 0;
    for (int i = 0; i < n; i++) {
        double3 apart = body[i].xyz - own;
        double near = rsqrt(dot(apart, apart) + 1e-9);
        sum += body[i].w * near * near * near * apart;
    }
    pull[get_global_id(0)] = (double4)(sum, 0);
}
