"""Kernels that use the optional features of OpenCL C 3.0, and extensions."""

import numpy as np
from case import Case, Suite, i32, integers, u32, uniform, zeros

suite = Suite()
VERSION_3 = "-cl-std=CL3.0"


@suite
def collective_softmax() -> Case:
    source = """
    __kernel void softmax(__global const float *in, __global float *out) {
        float x = in[get_global_id(0)];
        float e = exp(x - work_group_reduce_max(x));
        out[get_global_id(0)] = e / work_group_reduce_add(e);
    }"""
    n = 1 << 20
    out = zeros(n)
    return Case(source, [("softmax", (n,), (256,), [uniform(n), out])], [out], VERSION_3)


@suite
def collective_compaction() -> Case:
    source = """
    __kernel void compact(__global const int *in, __global int *out) {
        int x = in[get_global_id(0)], keeps = x % 3 != 0;
        int place = work_group_scan_exclusive_add(keeps);
        if (keeps) out[get_group_id(0) * get_local_size(0) + place] = x;
    }"""
    n = 1 << 20
    out = zeros(n, dtype=i32)
    return Case(source, [("compact", (n,), (256,), [integers(n, high=1000), out])], [out], VERSION_3)


@suite
def packed_dot_matmul() -> Case:
    source = """
    __kernel void product(__global const uint *a, __global const uint *b, __global int *c, int words) {
        int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0), sum = 0;
        for (int k = 0; k < words; k++) sum += dot_4x8packed_us_int(a[y * words + k], b[k * n + x]);
        c[y * n + x] = sum;
    }"""
    n, words = 384, 96
    a, b = (integers(n * words, high=1 << 32, dtype=u32, seed=seed) for seed in (0, 1))
    c = zeros(n * n, dtype=i32)
    return Case(source, [("product", (n, n), (16, 16), [a, b, c, i32(words)])], [c], VERSION_3)


@suite
def float_atomic_energy() -> Case:
    """Each item adds to a bin of its group and to one total. The numbers are whole, so no order rounds."""
    source = """
    __kernel void clear(__global float *sums) { sums[get_global_id(0)] = 0; }
    __kernel void deposit(__global int *bin, __global float *energy, __global atomic_float *sums) {
        __local atomic_float own[64];
        int i = get_global_id(0), l = get_local_id(0);
        if (l < 64) atomic_init(&own[l], 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_add_explicit(&own[bin[i]], energy[i], memory_order_relaxed, memory_scope_work_group);
        atomic_fetch_add_explicit(&sums[64], energy[i], memory_order_relaxed);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < 64) atomic_fetch_add(&sums[l], atomic_load(&own[l]));
    }"""
    n = 1 << 18
    sums, energy = zeros(65), np.floor(uniform(n, high=8))
    deposit = ("deposit", (n,), (256,), [integers(n, high=64), energy, sums])
    return Case(source, [("clear", (65,), None, [sums]), deposit], [sums], VERSION_3)


@suite
def partial_groups_blur() -> Case:
    source = """
    __kernel void blur(__global const float *in, __global float *out) {
        __local float tile[16][16];
        int x = get_local_id(0), y = get_local_id(1), w = get_local_size(0), h = get_local_size(1);
        tile[y][x] = in[get_global_linear_id()];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_linear_id()] = 0.25f * (tile[y][max(x - 1, 0)] + tile[y][min(x + 1, w - 1)]
                                             + tile[max(y - 1, 0)][x] + tile[min(y + 1, h - 1)][x]);
    }"""
    width, height = 1366, 770
    out = zeros(width * height)
    return Case(
        source, [("blur", (width, height), (16, 16), [uniform(width * height), out])], [out], VERSION_3
    )


@suite
def sub_group_row_norms() -> Case:
    """Each sub-group walks along a row, and sums its lanes at the end."""
    source = """
    __kernel void normalize_rows(__global const float *in, __global float *out, int width) {
        int row = get_group_id(0) * get_num_sub_groups() + get_sub_group_id(), lanes = get_sub_group_size();
        int rows = get_num_groups(0) * get_num_sub_groups();
        for (; row < 8192; row += rows) {
            float sum = 0, top = 0;
            for (int x = get_sub_group_local_id(); x < width; x += lanes) {
                float v = in[row * width + x];
                sum += v * v, top = fmax(top, v);
            }
            float scale = rsqrt(sub_group_reduce_add(sum)) * sub_group_reduce_max(top);
            for (int x = get_sub_group_local_id(); x < width; x += lanes)
                out[row * width + x] = in[row * width + x] * scale;
        }
    }"""
    out = zeros(8192 * 96)
    launch = ("normalize_rows", (16384,), (64,), [uniform(8192 * 96), out, i32(96)])
    return Case(source, [launch], [out], VERSION_3)


@suite
def sub_group_bitonic() -> Case:
    """Sorts runs of eight by shuffles alone."""
    source = """
    __attribute__((intel_reqd_sub_group_size(8)))
    __kernel void sort(__global const int *in, __global int *out) {
        int x = in[get_global_id(0)];
        uint lane = get_sub_group_local_id();
        for (uint size = 2; size <= 8; size *= 2)
            for (uint gap = size / 2; gap > 0; gap /= 2) {
                int other = sub_group_shuffle_xor(x, gap);
                x = ((lane & gap) == 0) == ((lane & size) == 0) ? min(x, other) : max(x, other);
            }
        out[get_global_id(0)] = x;
    }"""
    n = 1 << 20
    out = zeros(n, dtype=i32)
    return Case(source, [("sort", (n,), (128,), [integers(n, high=1 << 30), out])], [out], VERSION_3)


@suite
def sub_group_broadcast_matmul() -> Case:
    """Each lane loads one factor, and hands it to the others."""
    source = """
    __attribute__((intel_reqd_sub_group_size(16)))
    __kernel void product(__global const float *a, __global const float *b, __global float *c, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int k = 0; k < n; k += 16) {
            float own = a[y * n + k + get_sub_group_local_id()];
            for (int lane = 0; lane < 16; lane++)
                sum += sub_group_broadcast(own, lane) * b[(k + lane) * n + x];
        }
        c[y * n + x] = sum;
    }"""
    n = 320
    c = zeros(n * n)
    launch = ("product", (n, n), (16, 8), [uniform(n * n), uniform(n * n, seed=1), c, i32(n)])
    return Case(source, [launch], [c], VERSION_3)


@suite
def sub_group_ballot_compaction() -> Case:
    source = """
    __attribute__((intel_reqd_sub_group_size(16)))
    __kernel void compact(__global const int *in, __global int *out, __global int *totals) {
        int i = get_global_id(0), x = in[i], keeps = x % 3 != 0;
        uint place = sub_group_ballot_exclusive_scan(sub_group_ballot(keeps));
        if (keeps) out[i - get_sub_group_local_id() + place] = x;
        totals[i] = sub_group_scan_inclusive_add(x);
    }"""
    n = 1 << 20
    out, totals = zeros(n, dtype=i32), zeros(n, dtype=i32)
    launch = ("compact", (n,), (256,), [integers(n, high=1000), out, totals])
    return Case(source, [launch], [out, totals], VERSION_3)
