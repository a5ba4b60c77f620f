// Compares CALL on a float `x` with EXACT on its double `X`, where DOMAIN holds, in units of UNIT.
// Functions of two arguments get a `y` that follows from the bits of `x`.

bool is_correctly_rounded(float got, double exact) {
    float rounded = exact;
    return as_uint(got) == as_uint(rounded) || (isnan(got) && isnan(rounded));
}

double distance_to(float got, double exact) {
    bool is_wrong_zero = got == exact;
    if (is_wrong_zero || isnan(got) || !isfinite(exact)) return INFINITY;
    return fabs((isinf(got) ? copysign(0x1p128, (double)got) : got) - exact);
}

double ulp_at(double exact) {
    double power_of_two = as_double(as_ulong(exact) & as_ulong((double)INFINITY));
    return 0x1p-23 * clamp(power_of_two, 0x1p-126, 0x1p127);
}

// Each work-item gives its worst error and the argument that had it, or -1 if it had none in the domain.
kernel void k(global const double *stride_and_steps, global double2 *results) {
    uint stride = stride_and_steps[0], steps = stride_and_steps[1];
    bool met_domain = false;
    float worst = 0, worst_x = 0;
    for (uint step = 0; step < steps; step++) {
        uint bits = (step * (uint)get_global_size(0) + (uint)get_global_id(0)) * stride;
        float x = as_float(bits), y = (int)(bits * 2654435761u) * 0x1p-28f, w, got = (CALL);
        double X = x, Y = y, exact = EXACT;
        met_domain |= DOMAIN;
        if ((DOMAIN) && !is_correctly_rounded(got, exact)) {
            double ulp = ulp_at(exact);
            float error = distance_to(got, exact) / (UNIT);
            if (error > worst) worst = error, worst_x = x;
        }
    }
    results[get_global_id(0)] = (double2)(met_domain ? worst : -1, worst_x);
}
