// A dot product on the first OpenCL device, checked against the host's own.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1 << 22, GROUP_SIZE = 256, GROUPS = COUNT / GROUP_SIZE };

// Written as for a GPU: each work-group sums its products in local memory.
static const char *source =
    "kernel void partial_sums(global const int *x, global const int *y, global int *sums, local int *tile) {\n"
    "    size_t i = get_local_id(0);\n"
    "    tile[i] = x[get_global_id(0)] * y[get_global_id(0)];\n"
    "    for (size_t distance = get_local_size(0) / 2; distance > 0; distance /= 2) {\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        if (i < distance) tile[i] += tile[i + distance];\n"
    "    }\n"
    "    if (i == 0) sums[get_group_id(0)] = tile[0];\n"
    "}\n";

static cl_int x[COUNT], y[COUNT], sums[GROUPS];

static void check(cl_int status, const char *step) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: OpenCL error %d\n", step, status);
        exit(EXIT_FAILURE);
    }
}

static cl_mem pass_array(cl_context context, cl_kernel kernel, cl_uint position, void *array, size_t size) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, array, &status);
    check(status, "create a buffer");
    check(clSetKernelArg(kernel, position, sizeof buffer, &buffer), "pass a buffer");
    return buffer;
}

int main(void) {
    long expected = 0;
    for (int i = 0; i < COUNT; i++) {
        x[i] = i % 1000;
        y[i] = i % 77 - 30;
        expected += x[i] * y[i];
    }

    cl_int status;
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "create a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
    check(status, "create a queue");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "create the program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    cl_kernel kernel = clCreateKernel(program, "partial_sums", &status);
    check(status, "create the kernel");

    cl_mem buffers[] = {
        pass_array(context, kernel, 0, x, sizeof x),
        pass_array(context, kernel, 1, y, sizeof y),
        pass_array(context, kernel, 2, sums, sizeof sums),
    };
    check(clSetKernelArg(kernel, 3, GROUP_SIZE * sizeof(cl_int), NULL), "reserve local memory");
    size_t global_size = COUNT, local_size = GROUP_SIZE;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, &local_size, 0, NULL, NULL), "launch");
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL), "read the sums");

    long total = 0;
    for (int group = 0; group < GROUPS; group++) total += sums[group];
    printf("dot product of %d elements: %ld on the device, %ld on the host\n", COUNT, total, expected);

    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return total == expected ? EXIT_SUCCESS : EXIT_FAILURE;
}
