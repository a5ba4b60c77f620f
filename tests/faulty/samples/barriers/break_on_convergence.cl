// Each work-item stops when its own value is small enough.
// range: 16
// group: 16
// argument errors: float[16] = i + 2

kernel void break_on_convergence(global float *errors) {
    int i = get_global_id(0);
    for (int step = 0; step < 10; step++) {
        errors[i] /= 2;
        if (errors[i] < 1)
            break;
        barrier(CLK_GLOBAL_MEM_FENCE); // FAULT: divergent barrier
    }
}
