// A host program that does what its arguments say, one word after another, and releases nothing.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BYTES = 4096, THREADS = 4, LAUNCHES_PER_THREAD = 25 };

static const char *source =
    "kernel void count(global int *x) { x[get_global_id(0)]++; }\n"
    "kernel void crash(global int *x) { *(volatile global int *)8 = 1; }\n"
    "kernel void spin(volatile global int *x) { x[0] = 1; while (x[0]) {} }\n";

// SPIR-V for an empty kernel, with a name that no identifier could have.
static const struct {
    cl_uint head[15];
    char name[16];
    cl_uint body[14];
} odd_module = {
    // The header, two capabilities, the memory model, and the entry point up to its name.
    {0x07230203, 0x10000, 0, 5, 0, 0x20011, 4, 0x20011, 6, 0x3000e, 2, 2, 0x7000f, 6, 3},
    "a\"b\n1 2 forged\033",
    // Two types, and a function that returns.
    {0x20013, 1, 0x30021, 2, 1, 0x50036, 1, 3, 0, 2, 0x200f8, 4, 0x100fd, 0x10038},
};

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem buffer;
static volatile int *contents;
static char host[BYTES];
static const size_t items = 64, one = 1;

static cl_command_queue new_queue(void) {
    return clCreateCommandQueueWithProperties(context, device, NULL, NULL);
}

static cl_program built(const char *text, cl_int expected) {
    cl_program made = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    assert(clBuildProgram(made, 0, NULL, "", NULL, NULL) == expected);
    return made;
}

static cl_kernel kernel_named(const char *name) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    assert(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

static void launch(cl_command_queue on, cl_kernel kernel, size_t size) {
    assert(!clEnqueueNDRangeKernel(on, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
}

static void count(void) { launch(queue, kernel_named("count"), items); }

static void crash(void) { launch(queue, kernel_named("crash"), 1); }

// Prints a line once the endless kernel runs.
static void spin(void) {
    *contents = 0;
    launch(queue, kernel_named("spin"), 1);
    while (!*contents) usleep(1000);
    puts("spinning");
    fflush(stdout);
}

static void odd(void) {
    cl_program made = clCreateProgramWithIL(context, &odd_module, sizeof odd_module, NULL);
    assert(!clBuildProgram(made, 0, NULL, "-D \"TEXT=a b\"", NULL, NULL));
    launch(queue, clCreateKernel(made, odd_module.name, NULL), 1);
}

static void builds(void) {
    built("kernel void broken(", CL_BUILD_PROGRAM_FAILURE);
    cl_program object = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    assert(!clCompileProgram(object, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    assert(clLinkProgram(context, 0, NULL, "", 1, &object, NULL, NULL, NULL));
}

static void transfers(void) {
    cl_mem other = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 1000, host, NULL);
    assert(!clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 24, host, 0, NULL, NULL));
    assert(!clEnqueueCopyBuffer(queue, other, buffer, 0, 0, 200, 0, NULL, NULL));
    assert(!clEnqueueFillBuffer(queue, buffer, host, 4, 0, 400, 0, NULL, NULL));
    size_t origin[3] = {0}, region[3] = {5, 3, 1};
    assert(!clEnqueueReadBufferRect(queue, buffer, CL_TRUE, origin, origin, region, 64, 0, 0, 0, host, 0, NULL, NULL));
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
    assert(!clEnqueueCopyBufferToImage(queue, buffer, image, 0, origin, region, 0, NULL, NULL));
    assert(!clEnqueueSVMMemcpy(queue, CL_TRUE, clSVMAlloc(context, 0, 70, 0), host, 70, 0, NULL, NULL));
}

static void *launch_on_own_queue(void *kernel) {
    cl_command_queue own = new_queue();
    for (int i = 0; i < LAUNCHES_PER_THREAD; i++) launch(own, kernel, items);
    assert(!clFinish(own));
    return NULL;
}

static void threads(void) {
    pthread_t started[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&started[i], NULL, launch_on_own_queue, kernel_named("count"));
    for (int i = 0; i < THREADS; i++) pthread_join(started[i], NULL);
}

// The headers of some systems have an older form of the extension, so its types are spelt out.
#define EXTENSION(result, name, ...) ((result(*)(__VA_ARGS__))clGetExtensionFunctionAddressForPlatform(platform, name))

// Two launches, replayed three times.
static void replay(void) {
    void *commands =
        EXTENSION(void *, "clCreateCommandBufferKHR", cl_uint, void *, void *, void *)(1, &queue, NULL, NULL);
    for (int i = 0; i < 2; i++)
        assert(!EXTENSION(cl_int, "clCommandNDRangeKernelKHR", void *, void *, void *, cl_kernel, cl_uint, void *,
                          const size_t *, const size_t *, cl_uint, void *, void *, void *)(
            commands, NULL, NULL, kernel_named("count"), 1, NULL, &items, &one, 0, NULL, NULL, NULL));
    assert(!EXTENSION(cl_int, "clFinalizeCommandBufferKHR", void *)(commands));
    for (int i = 0; i < 3; i++)
        assert(!EXTENSION(cl_int, "clEnqueueCommandBufferKHR", cl_uint, void *, void *, cl_uint, void *, void *)(
            0, NULL, commands, 0, NULL, NULL));
}

// The child goes on with the words that are left, and then the parent does.
static void fork_and_wait(void) {
    if (fork()) {
        int status;
        assert(wait(&status) > 0 && status == 0);
    } else {
        queue = new_queue();
    }
}

// Closes what the driver may hold, and gives those numbers to the file `own`.
static void reuse_descriptors(void) {
    for (int descriptor = 3; descriptor < 64; descriptor++) close(descriptor);
    for (int i = 0; i < 16; i++) assert(fopen("own", "a"));
}

static const struct {
    const char *word;
    void (*act)(void);
} actions[] = {
    {"count", count},     {"crash", crash},         {"spin", spin},       {"odd", odd},
    {"builds", builds},   {"transfers", transfers}, {"threads", threads}, {"replay", replay},
    {"fork", fork_and_wait}, {"reuse", reuse_descriptors},
};

int main(int word_count, char **words) {
    assert(!clGetPlatformIDs(1, &platform, NULL));
    assert(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = new_queue();
    contents = calloc(1, BYTES);
    buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, (void *)contents, NULL);
    program = built(source, CL_SUCCESS);
    for (int word = 1; word < word_count; word++) {
        size_t action = 0;
        while (strcmp(actions[action].word, words[word])) assert(++action < sizeof actions / sizeof *actions);
        actions[action].act();
        assert(!clFinish(queue));
    }
    _exit(0);
}
