"""Image and video processing."""

import numpy as np
from case import Case, Image, Suite, f32, i32, integers, u32, uniform, zeros

suite = Suite()


@suite
def sobel_bytes() -> Case:
    """Byte pointers with steps and offsets, mad24, and types and borders chosen by macros."""
    source = """
    #define REFLECT(i, n) ((i) < 0 ? -(i) : (i) >= (n) ? 2 * (n) - (i) - 2 : (i))
    #define PIXEL(x, y) convertToWT(*(__global const srcT *)(srcptr + \\
        mad24(REFLECT(y, rows), src_step, mad24(REFLECT(x, cols), (int)sizeof(srcT), src_offset))))
    __kernel void gradient(__global const uchar *srcptr, int src_step, int src_offset,
                           __global uchar *dstptr, int dst_step, int dst_offset, int rows, int cols) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < cols && y < rows) {
            WT nw = PIXEL(x - 1, y - 1), n = PIXEL(x, y - 1), ne = PIXEL(x + 1, y - 1);
            WT w = PIXEL(x - 1, y), e = PIXEL(x + 1, y);
            WT sw = PIXEL(x - 1, y + 1), s = PIXEL(x, y + 1), se = PIXEL(x + 1, y + 1);
            WT dx = ne - nw + 2 * (e - w) + se - sw, dy = sw - nw + 2 * (s - n) + se - ne;
            __global dstT *dst = (__global dstT *)(dstptr + mad24(y, dst_step, dst_offset));
            dst[x] = convertToDT((abs(dx) + abs(dy)) >> 2);
        }
    }"""
    w, h = 2560, 1440
    pixels, out = integers(h, w, high=256, dtype=np.uint8), zeros(h, w, dtype=np.uint8)
    options = (
        "-D srcT=uchar -D dstT=uchar -D WT=int -D convertToWT=convert_int -D convertToDT=convert_uchar_sat"
    )
    arguments = [pixels, i32(w), i32(0), out, i32(w), i32(0), i32(h), i32(w)]
    return Case(source, [("gradient", (w, h), None, arguments)], [out], options=options)


@suite
def nv12_to_rgb() -> Case:
    """Each work-item turns a block of 2 x 2 pixels into packed triples of bytes, in fixed point."""
    source = """
    inline uchar3 to_rgb(int luma, int u, int v) {
        int c = 298 * max(luma - 16, 0) + 128;
        return convert_uchar3_sat((int3)(c + 409 * v, c - 100 * u - 208 * v, c + 516 * u) >> 8);
    }
    __kernel void convert(__global const uchar *frame, __global uchar *rgb, int width, int height) {
        int x = 2 * get_global_id(0), y = 2 * get_global_id(1);
        if (x >= width || y >= height) return;
        uchar2 chroma = vload2(0, frame + width * height + (y / 2) * width + x);
        int u = chroma.x - 128, v = chroma.y - 128;
        #pragma unroll
        for (int dy = 0; dy < 2; dy++) {
            int at = (y + dy) * width + x;
            vstore3(to_rgb(frame[at], u, v), at, rgb);
            vstore3(to_rgb(frame[at + 1], u, v), at + 1, rgb);
        }
    }"""
    w, h = 3840, 2160
    frame, out = integers(h * 3 // 2, w, high=256, dtype=np.uint8), zeros(h, w, 3, dtype=np.uint8)
    return Case(source, [("convert", (w // 2, 1088), (16, 16), [frame, out, i32(w), i32(h)])], [out])


@suite
def dct_8x8() -> Case:
    """A group of 8 x 8 transforms and quantizes one block."""
    source = """
    __kernel __attribute__((reqd_work_group_size(8, 8, 1)))
    void forward(__global const uchar *image, __global short *coefficients, __constant float *basis,
                 __constant float *quantizer, uint width) {
        __local float block[64], rows[64];
        uint i = get_local_id(0), j = get_local_id(1);
        block[j * 8 + i] = image[get_global_id(1) * width + get_global_id(0)] - 128.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0.0f;
        for (uint k = 0; k < 8; k++) sum += basis[i * 8 + k] * block[j * 8 + k];
        rows[j * 8 + i] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum = 0.0f;
        for (uint k = 0; k < 8; k++) sum += basis[j * 8 + k] * rows[k * 8 + i];
        uint number = get_group_id(1) * get_num_groups(0) + get_group_id(0);
        coefficients[number * 64 + j * 8 + i] = (short)round(sum / quantizer[j * 8 + i]);
    }"""
    w, h = 1920, 1080
    basis = (np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2).astype(f32)
    basis[0] /= np.sqrt(2)
    pixels, quantizer = integers(h, w, high=256, dtype=np.uint8), uniform(8, 8, low=8, high=60)
    out = zeros(h, w, dtype=np.int16)
    launches = [("forward", (w, h), (8, 8), [pixels, out, basis, quantizer, u32(w)])]
    return Case(source, launches, [out], outliers=1e-4)


@suite
def block_matching() -> Case:
    """Motion search: a work-item sums absolute differences for one offset, and its group keeps the best."""
    source = """
    #define BLOCK 16
    #define RANGE 8
    __kernel void search(__global const uchar *current, __global const uchar *reference,
                         __global short2 *motion, int width, int height) {
        __local uint best;
        int lx = get_local_id(0), ly = get_local_id(1);
        int x0 = get_group_id(0) * BLOCK, y0 = get_group_id(1) * BLOCK;
        int rx = x0 + lx - RANGE, ry = y0 + ly - RANGE;
        if (lx == 0 && ly == 0) best = UINT_MAX;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (rx >= 0 && ry >= 0 && rx + BLOCK <= width && ry + BLOCK <= height) {
            uint sad = 0;
            for (int y = 0; y < BLOCK; y++)
                for (int x = 0; x < BLOCK; x++)
                    sad += abs_diff(current[(y0 + y) * width + x0 + x], reference[(ry + y) * width + rx + x]);
            atomic_min(&best, sad << 8 | ly << 4 | lx);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lx == 0 && ly == 0)
            motion[get_group_id(1) * get_num_groups(0) + get_group_id(0)] =
                (short2)((int)(best & 15) - RANGE, (int)(best >> 4 & 15) - RANGE);
    }"""
    w, h = 720, 576
    current, reference = (integers(h, w, high=256, dtype=np.uint8, seed=seed) for seed in (0, 1))
    out = zeros(h // 16, w // 16, 2, dtype=np.int16)
    return Case(source, [("search", (w, h), (16, 16), [current, reference, out, i32(w), i32(h)])], [out])


@suite
def bilateral_image() -> Case:
    """Reads a window of an image through a sampler, with an exponential for each pixel."""
    source = """
    __constant sampler_t nearest =
        CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    __kernel void denoise(__read_only image2d_t input, __global float4 *output, int radius,
                          float space_scale, float colour_scale) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        if (any(at >= get_image_dim(input))) return;
        float4 centre = read_imagef(input, nearest, at), sum = (float4)(0.0f);
        float total = 0.0f;
        for (int dy = -radius; dy <= radius; dy++) {
            for (int dx = -radius; dx <= radius; dx++) {
                float4 pixel = read_imagef(input, nearest, at + (int2)(dx, dy));
                float3 difference = pixel.xyz - centre.xyz;
                float weight = exp(-(dx * dx + dy * dy) * space_scale
                                   - dot(difference, difference) * colour_scale);
                sum += weight * pixel;
                total += weight;
            }
        }
        output[at.y * get_image_width(input) + at.x] = sum / total;
    }"""
    w, h = 400, 300
    pixels, out = integers(h, w, 4, high=256, dtype=np.uint8), zeros(h, w, 4)
    return Case(
        source, [("denoise", (w, 304), (8, 8), [Image(pixels), out, i32(2), f32(0.1), f32(4)])], [out]
    )


@suite
def summed_area() -> Case:
    """Running sums: a work-item for each row, then one for each column."""
    source = """
    __kernel void sum_rows(__global const uchar *image, __global uint *sums, int width, int height) {
        int y = get_global_id(0);
        if (y >= height) return;
        uint running = 0;
        for (int x = 0; x < width; x++) {
            running += image[y * width + x];
            sums[y * width + x] = running;
        }
    }
    __kernel void sum_columns(__global uint *sums, int width, int height) {
        int x = get_global_id(0);
        if (x >= width) return;
        for (int y = 1; y < height; y++) sums[y * width + x] += sums[(y - 1) * width + x];
    }"""
    w, h = 3000, 2000
    pixels, out = integers(h, w, high=256, dtype=np.uint8), zeros(h, w, dtype=u32)
    launches = [
        ("sum_rows", (2048,), (64,), [pixels, out, i32(w), i32(h)]),
        ("sum_columns", (3008,), (64,), [out, i32(w), i32(h)]),
    ]
    return Case(source, launches, [out])


@suite
def tone_curve_huge() -> Case:
    """Fifty million work-items, each of which looks up one byte."""
    source = """
    __kernel void apply(__global const uchar *input, __global uchar *output, __constant uchar *curve) {
        size_t i = get_global_id(0);
        output[i] = curve[input[i]];
    }"""
    n = 50_000_000
    pixels, out = integers(n, high=256, dtype=np.uint8), zeros(n, dtype=np.uint8)
    curve = (255 * np.linspace(0, 1, 256) ** 0.45).astype(np.uint8)
    return Case(source, [("apply", (n,), None, [pixels, out, curve])], [out])
