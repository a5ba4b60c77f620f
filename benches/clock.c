// Preloaded into an unchanged OpenCL program, it adds up the time for which that waits for the driver.
// Each timed command is finished inside its call, so that its time has one owner.
// The sums go to the file that CLOCK_TIMES names, as "name seconds calls" lines. A name in brackets is no kernel.
// Samples of what the program reads back go to the file that CLOCK_SAMPLES names.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REAL(name) ({ static __typeof__(&name) real; real ?: (real = dlsym(RTLD_NEXT, #name)); })
#define TIMED(account, call) ({ double start = now(); __auto_type result = (call); charge(account, now() - start); result; })
#define FINISHED(call) ({ __auto_type answer = (call); REAL(clFinish)(queue); answer; })
// The last parameters of every command, and the arguments that pass them on.
#define EVENT_PARAMETERS cl_uint count, const cl_event *after, cl_event *event
#define EVENTS count, after, event

enum { SET_UP, BUILDS, TRANSFERS, FIRST_KERNEL, MOST_ACCOUNTS = 1024 };
enum { MOST_SAMPLES = 64, WORD_BYTES = 8, WORDS_OF_A_SAMPLE = 2048 };

typedef void (*ContextCallback)(const char *, const void *, size_t, void *);
typedef void (*BuildCallback)(cl_program, void *);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    char name[256];
    double seconds;
    long calls;
} accounts[MOST_ACCOUNTS] = {
    [SET_UP].name = "(set-up)",
    [BUILDS].name = "(builds)",
    [TRANSFERS].name = "(transfers)",
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void charge(int account, double seconds) {
    pthread_mutex_lock(&lock);
    accounts[account].seconds += seconds;
    accounts[account].calls++;
    pthread_mutex_unlock(&lock);
}

// Kernels for which there is no room share the last account.
static int account_of(cl_kernel kernel) {
    char name[sizeof accounts->name] = "unnamed";
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    pthread_mutex_lock(&lock);
    int account = FIRST_KERNEL;
    while (account < MOST_ACCOUNTS - 1 && *accounts[account].name && strcmp(accounts[account].name, name)) account++;
    strcpy(accounts[account].name, name);
    pthread_mutex_unlock(&lock);
    return account;
}

static FILE *create(const char *variable) {
    const char *path = getenv(variable);
    return path ? fopen(path, "we") : NULL;
}

static void sample(const char *bytes, size_t size) {
    static FILE *file;
    static int samples;
    // An odd step meets every column of a table whose width is a power of two.
    size_t words = size / WORD_BYTES, step = words / WORDS_OF_A_SAMPLE | 1;
    pthread_mutex_lock(&lock);
    if (words && samples < MOST_SAMPLES && (file || (file = create("CLOCK_SAMPLES")))) {
        for (size_t word = 0; word < words; word += step) fwrite(bytes + WORD_BYTES * word, WORD_BYTES, 1, file);
        samples++;
    }
    pthread_mutex_unlock(&lock);
}

// Shells and compilers inherit this library. They launch nothing, and must not replace the program's sums.
__attribute__((destructor)) static void report(void) {
    FILE *file = accounts[FIRST_KERNEL].calls ? create("CLOCK_TIMES") : NULL;
    if (!file) return;
    for (int i = 0; i < MOST_ACCOUNTS && *accounts[i].name; i++)
        fprintf(file, "%s %.9f %ld\n", accounts[i].name, accounts[i].seconds, accounts[i].calls);
    fclose(file);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *found, cl_uint *count) {
    return TIMED(SET_UP, REAL(clGetPlatformIDs)(room, found, count));
}

// Many programs ask for a GPU, so any type finds the driver's device.
cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *found, cl_uint *count) {
    (void)type;
    return TIMED(SET_UP, REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, room, found, count));
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   ContextCallback notify, void *data, cl_int *status) {
    (void)type;
    return TIMED(SET_UP, REAL(clCreateContextFromType)(properties, CL_DEVICE_TYPE_ALL, notify, data, status));
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                           ContextCallback notify, void *data, cl_int *status) {
    return TIMED(SET_UP, REAL(clCreateContext)(properties, count, devices, notify, data, status));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      BuildCallback notify, void *data) {
    return TIMED(BUILDS, REAL(clBuildProgram)(program, count, devices, options, notify, data));
}

cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                        cl_uint header_count, const cl_program *headers, const char **names, BuildCallback notify,
                        void *data) {
    return TIMED(BUILDS, REAL(clCompileProgram)(program, count, devices, options, header_count, headers, names, notify, data));
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                         cl_uint part_count, const cl_program *parts, BuildCallback notify, void *data, cl_int *status) {
    return TIMED(BUILDS, REAL(clLinkProgram)(context, count, devices, options, part_count, parts, notify, data, status));
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
    return TIMED(BUILDS, REAL(clCreateKernel)(program, name, status));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    return TIMED(TRANSFERS, REAL(clCreateBuffer)(context, flags, size, host, status));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void *host, EVENT_PARAMETERS) {
    (void)blocking;
    return TIMED(TRANSFERS, REAL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, offset, size, host, EVENTS));
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void *host, EVENT_PARAMETERS) {
    (void)blocking;
    cl_int status = TIMED(TRANSFERS, REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, offset, size, host, EVENTS));
    if (status == CL_SUCCESS) sample(host, size);
    return status;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, EVENT_PARAMETERS, cl_int *status) {
    (void)blocking;
    void *host = TIMED(TRANSFERS, REAL(clEnqueueMapBuffer)(queue, buffer, CL_TRUE, flags, offset, size, EVENTS, status));
    // What is mapped for writing may have no value yet.
    if (host && flags == CL_MAP_READ) sample(host, size);
    return host;
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t size, EVENT_PARAMETERS) {
    return TIMED(TRANSFERS, FINISHED(REAL(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, size, EVENTS)));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, EVENT_PARAMETERS) {
    return TIMED(TRANSFERS, FINISHED(REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, EVENTS)));
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, EVENT_PARAMETERS) {
    int account = account_of(kernel);
    return TIMED(account, FINISHED(REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, EVENTS)));
}
