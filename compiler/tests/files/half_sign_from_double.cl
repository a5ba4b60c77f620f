// LLVM would take the sign straight from the double, by a library call that the driver does not have.
//> launch 2 by 2
//> global in f64[2] = -100 100
//> global out f32[4]
//> expect out = -1 -1 -1 -1

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void test(global double *in, global float *out) {
    out[get_global_id(0)] = tanh((half)in[0]);
    out[2 + get_global_id(0)] = -tanh((half)(float)in[1]);
}
