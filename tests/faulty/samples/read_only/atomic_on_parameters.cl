// A counter shares a buffer with the parameters.
// range: 32
// argument in: read-only int[32] = i
// argument parameters: read-only int[2] = 10
// after parameters: 10

kernel void atomic_on_parameters(global const int *in, global int *parameters) {
    if (in[get_global_id(0)] > parameters[0])
        atomic_inc(&parameters[1]); // FAULT: write to read-only memory, argument 'parameters'
}
