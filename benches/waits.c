// One process's waits and memory on the first OpenCL platform, printed as "name value" lines.
// The argument is pasted into the kernels, so a new value misses every cache and a repeated one hits.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call) check((call), #call)

enum { ITEMS = 1024, GROUP = 64, REPEATS = 5000, RECORDED = 100, BIG_BYTES = 64 << 20, BIG_REPEATS = 4 };

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;
static float host[ITEMS];

static void check(int error, const char *what) {
    if (error) {
        fprintf(stderr, "%s: %d\n", what, error);
        exit(1);
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec * 1e-6;
}

static void report(const char *name, double value) { printf("%s %f\n", name, value); }

static void *find(const char *name) { return clGetExtensionFunctionAddressForPlatform(platform, name); }

static void launch(cl_kernel kernel) {
    size_t global = ITEMS, local = GROUP;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
}

// From source to checked result, since drivers differ in what they put off until the first launch.
static cl_kernel build_and_run(int salt) {
    char text[1024];
    const char *source = text;
    cl_int error;
    snprintf(text, sizeof text,
             "kernel void k(global float *x) {"
             " local float s[64]; int l = get_local_id(0), i = get_global_id(0);"
             " s[l] = exp(l * -0.1f); barrier(CLK_LOCAL_MEM_FENCE); x[i] = s[63 - l] + (i < 0 ? 0 : %d); }",
             salt);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    check(error, "clCreateProgramWithSource");
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "k", &error);
    check(error, "clCreateKernel");
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    launch(kernel);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL));
    check(host[GROUP - 1] != salt + 1.0f, "wrong result");
    return kernel;
}

static cl_kernel measure_start(int salt) {
    cl_int error;
    double start = milliseconds();
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    report("list_devices", milliseconds() - start);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
    check(error, "clCreateCommandQueueWithProperties");
    buffer = clCreateBuffer(context, 0, sizeof host, NULL, &error);
    check(error, "clCreateBuffer");
    cl_kernel kernel = build_and_run(salt);
    report("first_result", milliseconds() - start);

    start = milliseconds();
    build_and_run(salt + 1);
    report("next_program", milliseconds() - start);

    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage));
    report("host_peak", usage.ru_maxrss / 1024.0);
    return kernel;
}

static void measure_small_commands(cl_kernel kernel) {
    double start = milliseconds();
    for (int i = 0; i < REPEATS; i++) {
        launch(kernel);
        CHECK(clFinish(queue));
    }
    report("launch_and_finish", (milliseconds() - start) * 1e3 / REPEATS);

    start = milliseconds();
    for (int i = 0; i < REPEATS; i++) launch(kernel);
    CHECK(clFinish(queue));
    report("queued_launch", (milliseconds() - start) * 1e3 / REPEATS);

    start = milliseconds();
    for (int i = 0; i < REPEATS; i++)
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof *host, host, 0, NULL, NULL));
    report("small_read", (milliseconds() - start) * 1e3 / REPEATS);
}

// The extension is provisional, and the system's headers may describe an older form of it.
static void measure_replays(cl_kernel kernel) {
    void *(*create)(cl_uint, const cl_command_queue *, const void *, cl_int *) = find("clCreateCommandBufferKHR");
    cl_int (*record)(void *, cl_command_queue, const void *, cl_kernel, cl_uint, const size_t *, const size_t *,
                     const size_t *, cl_uint, const void *, void *, void *) = find("clCommandNDRangeKernelKHR");
    cl_int (*finalize)(void *) = find("clFinalizeCommandBufferKHR");
    cl_int (*replay)(cl_uint, cl_command_queue *, void *, cl_uint, const void *, void *) =
        find("clEnqueueCommandBufferKHR");
    void *commands = create ? create(1, &queue, NULL, NULL) : NULL;
    if (!commands) return;
    size_t global = ITEMS, local = GROUP;
    for (int i = 0; i < RECORDED; i++)
        CHECK(record(commands, NULL, NULL, kernel, 1, NULL, &global, &local, 0, NULL, NULL, NULL));
    CHECK(finalize(commands));

    double start = milliseconds();
    for (int i = 0; i < REPEATS / RECORDED; i++) {
        CHECK(replay(0, NULL, commands, 0, NULL, NULL));
        CHECK(clFinish(queue));
    }
    report("replayed_launch", (milliseconds() - start) * 1e3 / REPEATS);
}

static void measure_new_buffers(int pattern) {
    double start = milliseconds();
    for (int i = 0; i < BIG_REPEATS; i++) {
        cl_int error;
        cl_mem big = clCreateBuffer(context, 0, BIG_BYTES, NULL, &error);
        check(error, "clCreateBuffer");
        CHECK(clEnqueueFillBuffer(queue, big, &pattern, sizeof pattern, 0, BIG_BYTES, 0, NULL, NULL));
        CHECK(clFinish(queue));
        CHECK(clReleaseMemObject(big));
    }
    report("new_64mib_buffer", (milliseconds() - start) / BIG_REPEATS);
}

// ferrocl's compilers are detached from the host, and end after it. This process adopts them.
static void measure_largest_orphan(void) {
    struct rusage usage;
    long peak = 0;
    while (wait4(-1, NULL, 0, &usage) > 0)
        if (usage.ru_maxrss > peak) peak = usage.ru_maxrss;
    if (peak) report("compiler_peak", peak / 1024.0);
}

int main(int argc, char **argv) {
    int salt = argc > 1 ? atoi(argv[1]) : 0, status;
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1));
    // Unlike exec, fork also resets the peak of memory, which would otherwise include the runner's.
    pid_t child = fork();
    check(child < 0, "fork");
    if (child == 0) {
        cl_kernel kernel = measure_start(salt);
        measure_small_commands(kernel);
        measure_replays(kernel);
        measure_new_buffers(salt);
        return 0;
    }
    check(waitpid(child, &status, 0) < 0, "waitpid");
    check(status, "the host's wait status");
    measure_largest_orphan();
}
