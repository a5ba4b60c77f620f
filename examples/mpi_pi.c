// Pi by the midpoint rule. Each MPI rank sums its share of the intervals on its own cores.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>

enum { ITEMS = 4096, STEPS = 1024 };

static const char *source =
    "kernel void arcs(int rank, int ranks, int steps, global double *sums) {\n"
    "    double width = 1.0 / (ranks * get_global_size(0) * steps), sum = 0;\n"
    "    long first = (rank * get_global_size(0) + get_global_id(0)) * steps;\n"
    "    for (int step = 0; step < steps; step++) {\n"
    "        double x = (first + step + 0.5) * width;\n"
    "        sum += 4 / (1 + x * x);\n"
    "    }\n"
    "    sums[get_global_id(0)] = sum * width;\n"
    "}\n";

// A step that fails makes the later ones fail too, so a few checks are enough.
static void check(cl_int status, const char *step) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: OpenCL error %d\n", step, status);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv) {
    int rank, ranks, steps = STEPS;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    // Every rank takes the default device, which has exactly the cores that the rank is bound to.
    cl_device_id device;
    cl_uint units;
    check(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL), "count its units");
    printf("rank %d: compute units: %u\n", rank, units);

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");

    static double sums[ITEMS];
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof sums, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "arcs", NULL);
    clSetKernelArg(kernel, 0, sizeof rank, &rank);
    clSetKernelArg(kernel, 1, sizeof ranks, &ranks);
    clSetKernelArg(kernel, 2, sizeof steps, &steps);
    clSetKernelArg(kernel, 3, sizeof buffer, &buffer);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    size_t items = ITEMS;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL), "launch");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL), "read the sums");

    double share = 0, pi;
    for (int item = 0; item < ITEMS; item++) share += sums[item];
    MPI_Reduce(&share, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) printf("pi = %.10f\n", pi);
    return MPI_Finalize();
}
