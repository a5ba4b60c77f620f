"""Kernels in the styles that array libraries and neural-network frameworks generate."""

from itertools import product

import numpy as np
from case import Case, Suite, f32, f64, i32, uniform, zeros

suite = Suite()


@suite
def array_elementwise() -> Case:
    """In PyOpenCL's style: bases with byte offsets, and a few groups that stride over a `long` count."""
    source = """
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    #define VIEW(type, name) \\
        __global type *name = (__global type *)((__global char *)name##_base + name##_offset)
    __kernel void combine(__global double *out_base, long out_offset, double a,
                          __global double *x_base, long x_offset, double b,
                          __global double *y_base, long y_offset, long n) {
        int lane = get_local_id(0);
        int stride = get_global_size(0);
        int group_start = get_local_size(0) * get_group_id(0);
        long i;
        VIEW(double, out);
        VIEW(double, x);
        VIEW(double, y);
        for (i = group_start + lane; i < n; i += stride) {
            out[i] = x[i] > y[i] ? a * x[i] + b * y[i] : sqrt(x[i] * y[i]);
        }
    }"""
    n, start = 2_000_003, np.int64(0)
    x, y, out = uniform(n, dtype=f64), uniform(n + 1, dtype=f64, seed=1), zeros(n, dtype=f64)
    arguments = [out, start, f64(2), x, start, f64(-3), y, np.int64(8), np.int64(n)]
    return Case(source, [("combine", (64 * 128,), (128,), arguments)], [out], tolerance=1e-13)


@suite
def array_reduction() -> Case:
    """In PyOpenCL's style: a struct is reduced over a run of elements, then by an unrolled tree."""
    tree = "".join(
        f"""
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < {half}) shared[lane] = REDUCE(shared[lane], shared[lane + {half}]);"""
        for half in (128, 64, 32, 16, 8, 4, 2, 1)
    )
    source = """
    #define GROUP 256
    #define REDUCE(a, b) (merge(a, b))
    typedef struct { float least, most, sum, count; } summary;
    inline summary neutral() { summary s = {INFINITY, -INFINITY, 0, 0}; return s; }
    inline summary single(float v) { summary s = {v, v, v, 1}; return s; }
    inline summary merge(summary a, summary b) {
        summary s = a;
        if (b.least < s.least) s.least = b.least;
        if (b.most > s.most) s.most = b.most;
        s.sum += b.sum;
        s.count += b.count;
        return s;
    }
    __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
    void stage1(__global summary *out, __global const float *x_base, long x_offset,
                unsigned int run, long n) {
        __global const float *x = (__global const float *)((__global const char *)x_base + x_offset);
        __local summary shared[GROUP];
        unsigned int lane = get_local_id(0);
        long i = get_group_id(0) * GROUP * run + lane;
        summary acc = neutral();
        for (unsigned s = 0; s < run; ++s) {
            if (i >= n) break;
            acc = REDUCE(acc, single(x[i]));
            i += GROUP;
        }
        shared[lane] = acc;
        TREE
        if (lane == 0) out[get_group_id(0)] = shared[0];
    }""".replace("TREE", tree)
    n, run = 6_000_000, 23
    groups = -(-n // (256 * run))
    x, out = uniform(n, low=-1000, high=1000), zeros(groups, 4)
    arguments = [out, x, np.int64(0), np.uint32(run), np.int64(n)]
    return Case(source, [("stage1", (groups * 256,), (256,), arguments)], [out], tolerance=1e-5)


@suite
def tensor_convolution() -> Case:
    """In tinygrad's style: constant shapes, an unrolled 3 x 3 window with padding, and 4 x 4 accumulators."""
    lines = []
    for row, column in product(range(3), range(6)):
        edges = {"top": row == 0, "bottom": row == 2, "left": column == 0, "right": column == 5}
        gate = "&".join(name for name, is_there in edges.items() if is_there)
        load = f"*(data1+(alu1+{(row - 1) * 64 + column - 1}))"
        lines.append(f"float in{row}_{column} = " + (f"(({gate})?{load}:0.0f);" if gate else f"{load};"))
    lines += [
        f"float w{channel}_{tap} = *(data2+(alu2+{channel * 288 + tap}));"
        for channel, tap in product(range(4), range(9))
    ]
    for channel, column in product(range(4), range(4)):
        terms = "+".join(f"(in{tap // 3}_{tap % 3 + column}*w{channel}_{tap})" for tap in range(9))
        lines.append(f"acc[{channel * 4 + column}] = (acc[{channel * 4 + column}]+{terms});")
    stores = []
    for channel in range(4):
        values = ",".join(f"((0.0f<acc[{i}])?acc[{i}]:0.0f)" for i in range(channel * 4, channel * 4 + 4))
        stores.append(f"*((__global float4*)((data0+(alu3+{channel * 4096})))) = (float4)({values});")
    source = """
    __kernel void r_8_8_8_8_16_4_4_32_3_3(__global float* data0, __global float* data1,
                                          __global float* data2) {
        float acc[16] = {0.0f};
        int gidx0 = get_group_id(0); /* 8 */
        int gidx1 = get_group_id(1); /* 8 */
        int gidx2 = get_group_id(2); /* 8 */
        int lidx0 = get_local_id(0); /* 8 */
        int lidx1 = get_local_id(1); /* 16 */
        int alu0 = ((gidx0<<9)+(lidx0<<6)+(lidx1<<2));
        bool top = (0<(gidx0+lidx0)), bottom = (((gidx0<<3)+lidx0)<63), left = (0<lidx1), right = (lidx1<15);
        for (int ridx0 = 0; ridx0 < 32; ridx0++) {
            int alu1 = (alu0+(gidx2<<17)+(ridx0<<12));
            int alu2 = ((gidx1*1152)+(ridx0*9));
            BODY
        }
        int alu3 = (alu0+(gidx1<<14)+(gidx2<<17));
        STORES
    }""".replace("BODY", "\n".join(lines)).replace("STORES", "\n".join(stores))
    x, weights, out = uniform(8, 32, 64, 64), uniform(32, 32, 3, 3, low=-1, seed=1), zeros(8, 32, 64, 64)
    return Case(source, [("r_8_8_8_8_16_4_4_32_3_3", (64, 128, 8), (8, 16, 1), [out, x, weights])], [out])


@suite
def tensor_softmax() -> Case:
    """In tinygrad's style: two reductions along rows and an elementwise kernel, on float4."""
    source = """
    __kernel void r_128_32_250_4(__global float* data0, __global float* data1) {
        int gidx0 = get_group_id(0); /* 128 */
        int lidx0 = get_local_id(0); /* 32 */
        float acc0 = (-INFINITY);
        for (int ridx0 = 0; ridx0 < 250; ridx0++) {
            float4 val0 = *((__global float4*)((data1+((gidx0*32000)+(lidx0*1000)+(ridx0<<2)))));
            float alu0 = ((val0.x<val0.y)?val0.y:val0.x);
            float alu1 = ((alu0<val0.z)?val0.z:alu0);
            float alu2 = ((alu1<val0.w)?val0.w:alu1);
            acc0 = ((acc0<alu2)?alu2:acc0);
        }
        *(data0+(lidx0+(gidx0<<5))) = acc0;
    }
    __kernel void r_4096_8_125(__global float* data0, __global float* data1, __global float* data2) {
        __attribute__ ((aligned (16))) __local float temp0[8];
        int gidx0 = get_group_id(0); /* 4096 */
        int lidx0 = get_local_id(0); /* 8 */
        float val0 = *(data2+gidx0);
        float acc0 = 0.0f;
        for (int ridx0 = 0; ridx0 < 125; ridx0++) {
            float val1 = *(data1+((gidx0*1000)+(lidx0*125)+ridx0));
            acc0 = (acc0+exp2(((val1-val0)*1.4426950408889634f)));
        }
        *(temp0+lidx0) = acc0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (((bool)(lidx0))!=1) {
            float acc1 = 0.0f;
            for (int ridx1 = 0; ridx1 < 8; ridx1++) {
                float val2 = *(temp0+ridx1);
                acc1 = (acc1+val2);
            }
            *(data0+gidx0) = (1/acc1);
        }
    }
    __kernel void E_128_125_32_2_4(__global float* data0, __global float* data1, __global float* data2,
                                   __global float* data3) {
        int gidx0 = get_group_id(0); /* 125 */
        int gidx1 = get_group_id(1); /* 128 */
        int lidx0 = get_local_id(0); /* 32 */
        int lidx1 = get_local_id(1); /* 2 */
        int alu0 = (lidx0+(gidx1<<5));
        int alu1 = ((gidx0<<3)+(gidx1*32000)+(lidx0*1000)+(lidx1<<2));
        float4 val0 = *((__global float4*)((data1+alu1)));
        float val1 = *(data2+alu0);
        float val2 = *(data3+alu0);
        *((__global float4*)((data0+alu1))) = (float4)(
            (exp2(((val0.x-val1)*1.4426950408889634f))*val2),
            (exp2(((val0.y-val1)*1.4426950408889634f))*val2),
            (exp2(((val0.z-val1)*1.4426950408889634f))*val2),
            (exp2(((val0.w-val1)*1.4426950408889634f))*val2));
    }"""
    rows, columns = 4096, 1000
    x, most, scale, out = (
        uniform(rows, columns, low=-4, high=4),
        zeros(rows),
        zeros(rows),
        zeros(rows, columns),
    )
    launches = [
        ("r_128_32_250_4", (rows,), (32,), [most, x]),
        ("r_4096_8_125", (rows * 8,), (8,), [scale, x, most]),
        ("E_128_125_32_2_4", (125 * 32, 128 * 2), (32, 2), [out, x, most, scale]),
    ]
    return Case(source, launches, [out])


@suite
def image_to_columns() -> Case:
    """A flat index is taken apart with `/` and `%` by sizes that are arguments."""
    source = """
    #define Dtype float
    #define KERNEL_LOOP(i, n) for (int i = get_global_id(0); i < (n); i += get_global_size(0))
    __kernel void unfold(const int count, __global const Dtype *image, const int height, const int width,
                         const int window, const int pad, const int stride, const int out_height,
                         const int out_width, const Dtype fill, __global Dtype *columns) {
        KERNEL_LOOP(index, count) {
            const int out_x = index % out_width;
            const int out_y = (index / out_width) % out_height;
            const int channel = index / out_width / out_height;
            const int x0 = out_x * stride - pad, y0 = out_y * stride - pad;
            __global Dtype *to =
                columns + (channel * window * window * out_height + out_y) * out_width + out_x;
            for (int j = 0; j < window; ++j) {
                for (int i = 0; i < window; ++i) {
                    const int x = x0 + i, y = y0 + j;
                    *to = (y >= 0 && x >= 0 && y < height && x < width)
                        ? image[(channel * height + y) * width + x] : fill;
                    to += out_height * out_width;
                }
            }
        }
    }"""
    channels, side = 192, 56
    count = channels * side * side
    image, out = uniform(channels, side, side), zeros(channels, 9, side, side)
    sizes = map(i32, (side, side, 3, 1, 1, side, side))
    return Case(
        source, [("unfold", (count,), (256,), [i32(count), image, *sizes, f32(0), out])], [out], tolerance=0
    )
