// What every program sees first, besides the functions that Clang declares as they are needed.

#pragma clang system_header

#include "<opencl-c-base.h>"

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
