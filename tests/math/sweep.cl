// Compares CALL on floats `x` with EXACT on the same values as doubles `X`, where DOMAIN holds, in units of UNIT.
// Functions of two arguments get a `y` that follows from the bits of `x`.

double error_of(float got, double exact, double unit) {
    if (isnan(got) || isnan(exact)) return isnan(got) && isnan(exact) ? 0 : INFINITY;
    if (got == exact || (isinf(got) && got == (float)exact)) return signbit(got) == signbit(exact) ? 0 : INFINITY;
    return fabs((isinf(got) ? copysign(0x1p128, (double)got) : got) - exact) / unit;
}

// Each work-item gives its worst error and the argument that had it.
kernel void k(global const double *stride_and_steps, global double2 *results) {
    uint stride = stride_and_steps[0], steps = stride_and_steps[1];
    double2 worst = -1;
    for (uint step = 0; step < steps; step++) {
        uint bits = (step * (uint)get_global_size(0) + (uint)get_global_id(0)) * stride;
        float x = as_float(bits), y = (int)(bits * 2654435761u) * 0x1p-28f, w;
        double X = x, Y = y, exact = EXACT;
        double ulp = 0x1p-23 * max(as_double(as_ulong(exact) & as_ulong((double)INFINITY)), 0x1p-126);
        double error = error_of((CALL), exact, min(UNIT, 0x1p1000));
        if ((DOMAIN) && error > worst.x) worst = (double2)(error, X);
    }
    results[get_global_id(0)] = worst;
}
