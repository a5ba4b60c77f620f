// What every program sees first, besides the functions that Clang declares as they are needed.

#pragma clang system_header

#include "<opencl-c-base.h>"

// These take a fifth of the time for a short source, so they are declared only if it names one.
#if defined(__ferrocl_intel_sub_groups)
#define __SHUFFLES(T) \
    T __attribute__((overloadable)) intel_sub_group_shuffle(T, uint), \
      __attribute__((overloadable)) intel_sub_group_shuffle_xor(T, uint), \
      __attribute__((overloadable)) intel_sub_group_shuffle_down(T, T, uint), \
      __attribute__((overloadable)) intel_sub_group_shuffle_up(T, T, uint);
#define __VECTOR_SHUFFLES(T) \
    __SHUFFLES(T) __SHUFFLES(T##2) __SHUFFLES(T##3) __SHUFFLES(T##4) __SHUFFLES(T##8) __SHUFFLES(T##16)
#define __BLOCK_READ(N, ...) uint##N __attribute__((overloadable)) intel_sub_group_block_read##N(__VA_ARGS__);
#define __BLOCK_WRITE(N, ...) void __attribute__((overloadable)) intel_sub_group_block_write##N(__VA_ARGS__, uint##N);
#if defined(__opencl_c_read_write_images)
#define __READ_WRITE_BLOCKS(N) \
    __BLOCK_READ(N, __read_write image2d_t, int2) __BLOCK_WRITE(N, __read_write image2d_t, int2)
#else
#define __READ_WRITE_BLOCKS(N)
#endif
#define __BLOCKS(N) \
    __BLOCK_READ(N, const __global uint *) __BLOCK_READ(N, __read_only image2d_t, int2) \
    __BLOCK_WRITE(N, __global uint *) __BLOCK_WRITE(N, __write_only image2d_t, int2) __READ_WRITE_BLOCKS(N)

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__VECTOR_SHUFFLES(float) __VECTOR_SHUFFLES(int) __VECTOR_SHUFFLES(uint)
__SHUFFLES(long) __SHUFFLES(ulong) __SHUFFLES(half) __SHUFFLES(double)
__BLOCKS() __BLOCKS(2) __BLOCKS(4) __BLOCKS(8)
#pragma OPENCL EXTENSION all : disable
#endif

// Programs often leave this out. `double` needs no pragma, which before OpenCL C 1.2 would change the type of `1.0`.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Clang has this only from OpenCL C 2.0 on, but an extension belongs to every version.
#if defined(cl_khr_subgroups) && !defined(__OPENCL_CPP_VERSION__) && __OPENCL_C_VERSION__ < 200
uint __attribute__((overloadable)) get_enqueued_num_sub_groups(void);
#endif

// clang.cpp defines the attribute, and ends the pragma.
#if defined(__opencl_c_generic_address_space) && !defined(__ferrocl_private_array_parameters)
#pragma clang attribute ferrocl.push(__attribute__((ferrocl_generic_array)), apply_to = variable(is_parameter))
#endif
