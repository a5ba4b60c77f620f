"""The patterns of GPU textbooks: reductions, scans, tiles, stencils, sorts and histograms."""

import numpy as np
from case import Case, Image, Local, Suite, f32, f64, i32, integers, u32, uniform, zeros

suite = Suite()


@suite
def saxpy(n: int = 1 << 24) -> Case:
    source = """
    kernel void k(global const float *x, global float *y, float a, int n) {
        int i = get_global_id(0);
        if (i < n) y[i] = a * x[i] + y[i];
    }"""
    x, y = uniform(n), uniform(n, seed=1)
    return Case(source, [("k", (n,), None, [x, y, f32(0.5), i32(n)])], [y])


@suite
def grid_stride_dot() -> Case:
    source = """
    kernel void k(global const float *x, global const float *y, global float *out, local float *s, int n) {
        int l = get_local_id(0);
        float acc = 0;
        for (int i = get_global_id(0); i < n; i += get_global_size(0)) acc += x[i] * y[i];
        s[l] = acc;
        for (int d = get_local_size(0) / 2; d > 0; d >>= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < d) s[l] += s[l + d];
        }
        if (l == 0) out[get_group_id(0)] = s[0];
    }"""
    n, groups = 1 << 22, 64
    x, y, out = uniform(n), uniform(n, seed=1), zeros(groups)
    return Case(source, [("k", (groups * 256,), (256,), [x, y, out, Local(1024), i32(n)])], [out])


@suite
def tree_reduce(n: int = 1 << 22) -> Case:
    source = """
    kernel void k(global const int *x, global int *out, local int *s) {
        uint l = get_local_id(0);
        s[l] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint d = get_local_size(0) / 2; d > 0; d >>= 1) {
            if (l < d) s[l] += s[l + d];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (l == 0) out[get_group_id(0)] = s[0];
    }"""
    x, out = integers(n, high=100), zeros(n // 256, dtype=i32)
    return Case(source, [("k", (n,), (256,), [x, out, Local(1024)])], [out])


@suite
def scan(n: int = 1 << 22) -> Case:
    source = """
    kernel void k(global const int *x, global int *out) {
        local int s[256];
        int l = get_local_id(0);
        s[l] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int d = 1; d < get_local_size(0); d *= 2) {
            int t = l >= d ? s[l - d] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            s[l] += t;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = s[l];
    }"""
    x, out = integers(n, high=100), zeros(n, dtype=i32)
    return Case(source, [("k", (n,), (256,), [x, out])], [out])


@suite
def transpose_tiled(n: int = 2000) -> Case:
    source = """
    kernel void k(global const float *a, global float *out, int w, int h) {
        local float t[16][17];
        int lx = get_local_id(0), ly = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
        if (x < w && y < h) t[ly][lx] = a[y * w + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        x = get_group_id(1) * 16 + lx;
        y = get_group_id(0) * 16 + ly;
        if (x < h && y < w) out[y * h + x] = t[lx][ly];
    }"""
    a, out = uniform(n, n), zeros(n, n)
    return Case(source, [("k", (n, n), (16, 16), [a, out, i32(n), i32(n)])], [out])


@suite
def jacobi() -> Case:
    source = """
    kernel void k(global const float *a, global float *b, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
        int i = y * n + x;
        b[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
    }"""
    n = 1000
    a, b = uniform(n, n), zeros(n, n)
    steps = [("k", (1024, 1000), (32, 8), [p, q, i32(n)]) for p, q in [(a, b), (b, a)] * 10]
    return Case(source, steps, [a])


@suite
def convolve_clamped() -> Case:
    source = """
    kernel void k(global const float *a, constant float *f, global float *out, int w, int h, int r) {
        int x = get_global_id(0), y = get_global_id(1);
        float acc = 0;
        for (int j = -r; j <= r; j++)
            for (int i = -r; i <= r; i++)
                acc += f[(j + r) * (2 * r + 1) + i + r]
                     * a[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)];
        out[y * w + x] = acc;
    }"""
    w, h, r = 1920, 1088, 3
    a, f, out = uniform(h, w), uniform(7, 7, seed=1), zeros(h, w)
    return Case(source, [("k", (w, h), (16, 16), [a, f, out, i32(w), i32(h), i32(r)])], [out])


@suite
def sgemm_naive(n: int = 640) -> Case:
    source = """
    kernel void k(global const float *a, global const float *b, global float *c, int n) {
        int x = get_global_id(0), y = get_global_id(1);
        float acc = 0;
        for (int i = 0; i < n; i++) acc += a[y * n + i] * b[i * n + x];
        c[y * n + x] = acc;
    }"""
    a, b, c = uniform(n, n), uniform(n, n, seed=1), zeros(n, n)
    return Case(source, [("k", (n, n), (16, 16), [a, b, c, i32(n)])], [c])


@suite
def sgemm_tiled(n: int = 640) -> Case:
    source = """
    #define T 16
    kernel void k(global const float *a, global const float *b, global float *c, int n) {
        local float ta[T][T], tb[T][T];
        int lx = get_local_id(0), ly = get_local_id(1), x = get_global_id(0), y = get_global_id(1);
        float acc = 0;
        for (int t = 0; t < n; t += T) {
            ta[ly][lx] = a[y * n + t + lx];
            tb[ly][lx] = b[(t + ly) * n + x];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = 0; i < T; i++) acc += ta[ly][i] * tb[i][lx];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        c[y * n + x] = acc;
    }"""
    a, b, c = uniform(n, n), uniform(n, n, seed=1), zeros(n, n)
    return Case(source, [("k", (n, n), (16, 16), [a, b, c, i32(n)])], [c])


@suite
def gemv_row_per_item() -> Case:
    source = """
    kernel void k(global const float *a, global const float *x, global float *y, int n) {
        int row = get_global_id(0);
        float acc = 0;
        for (int j = 0; j < n; j++) acc += a[row * n + j] * x[j];
        y[row] = acc;
    }"""
    n = 2496
    a, x, y = uniform(n, n), uniform(n, seed=1), zeros(n)
    return Case(source, [("k", (n,), (64,), [a, x, y, i32(n)])], [y])


@suite
def nbody() -> Case:
    source = """
    kernel void k(global const float4 *p, global float4 *out, local float4 *tile, int n) {
        int l = get_local_id(0), size = get_local_size(0);
        float4 me = p[get_global_id(0)], acc = 0;
        for (int t = 0; t < n; t += size) {
            tile[l] = p[t + l];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int j = 0; j < size; j++) {
                float3 d = tile[j].xyz - me.xyz;
                float inv = rsqrt(dot(d, d) + 0.01f);
                acc.xyz += d * (tile[j].w * inv * inv * inv);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = acc;
    }"""
    n = 8192
    p, out = uniform(n, 4), zeros(n, 4)
    return Case(source, [("k", (n,), (128,), [p, out, Local(2048), i32(n)])], [out], tolerance=1e-3)


@suite
def mandelbrot() -> Case:
    source = """
    kernel void k(global int *out, int n, int limit) {
        int x = get_global_id(0), y = get_global_id(1), i = 0;
        float cr = -2.0f + 3.0f * x / n, ci = -1.5f + 3.0f * y / n, zr = 0, zi = 0;
        while (i < limit && zr * zr + zi * zi <= 4.0f) {
            float t = zr * zr - zi * zi + cr;
            zi = 2 * zr * zi + ci;
            zr = t;
            i++;
        }
        out[y * n + x] = i;
    }"""
    n = 1024
    out = zeros(n, n, dtype=i32)
    return Case(source, [("k", (n, n), None, [out, i32(n), i32(512)])], [out], outliers=0.01)


@suite
def black_scholes(n: int = 1 << 21) -> Case:
    source = """
    float cnd(float d) {
        float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
        float c = 0.39894228f * exp(-0.5f * d * d) * k
                * (0.31938153f + k * (-0.356563782f
                   + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
        return d > 0 ? 1.0f - c : c;
    }
    kernel void k(global const float *s, global const float *x, global const float *t,
                  global float *call, global float *put, float r, float v) {
        size_t i = get_global_id(0);
        float root = sqrt(t[i]), d1 = (log(s[i] / x[i]) + (r + 0.5f * v * v) * t[i]) / (v * root);
        float d2 = d1 - v * root;
        float e = x[i] * exp(-r * t[i]), c1 = cnd(d1), c2 = cnd(d2);
        call[i] = s[i] * c1 - e * c2;
        put[i] = e * (1 - c2) - s[i] * (1 - c1);
    }"""
    s, x, t = (
        uniform(n, low=5, high=30),
        uniform(n, low=1, high=100, seed=1),
        uniform(n, low=0.25, high=10, seed=2),
    )
    call, put = zeros(n), zeros(n)
    return Case(source, [("k", (n,), None, [s, x, t, call, put, f32(0.02), f32(0.3)])], [call, put])


@suite
def monte_carlo() -> Case:
    source = """
    float next(uint *s) {
        *s ^= *s << 13; *s ^= *s >> 17; *s ^= *s << 5;
        return (*s >> 8) * 0x1p-24f + 0x1p-25f;
    }
    kernel void k(global float *out, int steps) {
        uint s = get_global_id(0) * 2654435761u + 1;
        float price = 100;
        for (int i = 0; i < steps; i++) {
            float u = next(&s), v = next(&s);
            price *= exp(0.0001f + 0.01f * sqrt(-2 * log(u)) * cos(2 * M_PI_F * v));
        }
        out[get_global_id(0)] = price;
    }"""
    n = 1 << 15
    out = zeros(n)
    return Case(source, [("k", (n,), (256,), [out, i32(252)])], [out], tolerance=1e-3)


@suite
def lennard_jones_f64() -> Case:
    source = """
    kernel void k(global const double4 *p, global const int *nb, global double4 *out,
                  int n, int near, double cut) {
        int i = get_global_id(0);
        double4 me = p[i], f = 0;
        for (int j = 0; j < near; j++) {
            double4 o = p[nb[j * n + i]];
            double dx = me.x - o.x, dy = me.y - o.y, dz = me.z - o.z, r2 = dx * dx + dy * dy + dz * dz + 1;
            if (r2 < cut) {
                double i2 = 1 / r2, i6 = i2 * i2 * i2, s = i2 * i6 * (1.5 * i6 - 2);
                f.x += dx * s; f.y += dy * s; f.z += dz * s;
            }
        }
        out[i] = f;
    }"""
    n, near = 1 << 15, 96
    p, out = uniform(n, 4, high=30, dtype=f64), zeros(n, 4, dtype=f64)
    neighbours = ((np.arange(n) + 1 + integers(near, n, high=500)) % n).astype(i32)
    return Case(
        source,
        [("k", (n,), (128,), [p, neighbours, out, i32(n), i32(near), f64(400)])],
        [out],
        tolerance=1e-9,
    )


@suite
def kmeans_assign() -> Case:
    source = """
    kernel void k(global const float *x, global const float *c, global int *out,
                  int n, int dims, int centres) {
        int i = get_global_id(0), best = 0;
        if (i >= n) return;
        float least = FLT_MAX;
        for (int j = 0; j < centres; j++) {
            float d = 0;
            for (int f = 0; f < dims; f++) { float e = x[f * n + i] - c[j * dims + f]; d += e * e; }
            if (d < least) { least = d; best = j; }
        }
        out[i] = best;
    }"""
    n, dims, centres = 1 << 17, 16, 32
    x, c, out = uniform(dims, n), uniform(centres, dims, seed=1), zeros(n, dtype=i32)
    return Case(
        source,
        [("k", (n - 72,), None, [x, c, out, i32(n - 72), i32(dims), i32(centres)])],
        [out],
        outliers=0.001,
    )


@suite
def sha256_rounds() -> Case:
    source = """
    #define R(x, n) rotate(x, 32u - n)
    kernel void k(constant uint *table, global uint *out) {
        uint w[64], id = get_global_id(0);
        for (int i = 0; i < 16; i++) w[i] = id * (i + 1) + i;
        for (int i = 16; i < 64; i++)
            w[i] = w[i - 16] + (R(w[i - 15], 7) ^ R(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7]
                 + (R(w[i - 2], 17) ^ R(w[i - 2], 19) ^ w[i - 2] >> 10);
        uint a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
        for (int i = 0; i < 64; i++) {
            uint t = h + (R(e, 6) ^ R(e, 11) ^ R(e, 25)) + bitselect(g, f, e) + table[i] + w[i];
            uint u = (R(a, 2) ^ R(a, 13) ^ R(a, 22)) + bitselect(a, b, a ^ c);
            h = g; g = f; f = e; e = d + t; d = c; c = b; b = a; a = t + u;
        }
        out[id] = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
    }"""
    n = 1 << 19
    table, out = integers(64, high=1 << 32, dtype=u32), zeros(n, dtype=u32)
    return Case(source, [("k", (n,), (64,), [table, out])], [out])


@suite
def ray_spheres() -> Case:
    source = """
    typedef struct { float3 from, dir; } Ray;
    int hit(Ray r, global const float4 *s, int count, float *t) {
        int found = -1;
        for (int i = 0; i < count; i++) {
            float3 oc = r.from - s[i].xyz;
            float b = dot(oc, r.dir), disc = b * b - dot(oc, oc) + s[i].w * s[i].w;
            if (disc < 0) continue;
            float d = -b - sqrt(disc);
            if (d > 1e-2f && d < *t) { *t = d; found = i; }
        }
        return found;
    }
    kernel void k(global const float4 *s, global float *out, int count) {
        int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), h = get_global_size(1);
        Ray r = {0, normalize((float3)(x - w / 2, y - h / 2, w))};
        float light = 0, weight = 1;
        for (int bounce = 0; bounce < 4; bounce++) {
            float t = 1e9f;
            int i = hit(r, s, count, &t);
            if (i < 0) { light += weight * 0.1f; break; }
            r.from += t * r.dir;
            float3 n = normalize(r.from - s[i].xyz);
            light += weight * pow(fmax(n.y, 0.0f), 3.0f);
            r.dir -= 2 * dot(r.dir, n) * n;
            weight *= 0.5f;
        }
        out[y * w + x] = light;
    }"""
    w, h, count = 768, 512, 32
    spheres, out = uniform(count, 4, low=-3, high=3), zeros(h, w)
    spheres[:, 2] += 9
    spheres[:, 3] = 0.7
    return Case(
        source, [("k", (w, h), (8, 8), [spheres, out, i32(count)])], [out], tolerance=1e-2, outliers=0.01
    )


@suite
def bitonic_local(n: int = 1 << 19) -> Case:
    source = """
    kernel void k(global const int *x, global int *out, local int *s) {
        int l = get_local_id(0), n = get_local_size(0);
        s[l] = x[get_global_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int size = 2; size <= n; size <<= 1)
            for (int step = size / 2; step > 0; step >>= 1) {
                int mine = s[l], other = s[l ^ step];
                bool low = ((l & size) == 0) == ((l & step) == 0);
                barrier(CLK_LOCAL_MEM_FENCE);
                s[l] = low ? min(mine, other) : max(mine, other);
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        out[get_global_id(0)] = s[l];
    }"""
    x, out = integers(n, high=1 << 30), zeros(n, dtype=i32)
    return Case(source, [("k", (n,), (256,), [x, out, Local(1024)])], [out])


@suite
def fft_local() -> Case:
    source = """
    #define N 256
    kernel void k(global const float2 *x, global float2 *out) {
        local float2 s[N];
        int l = get_local_id(0), base = get_group_id(0) * N;
        s[l] = x[base + l];
        s[l + N / 2] = x[base + l + N / 2];
        for (int p = 1; p < N; p <<= 1) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int j = l & (p - 1);
            float c, sn = sincos(-M_PI_F * j / p, &c);
            float2 a = s[l], b = s[l + N / 2];
            b = (float2)(b.x * c - b.y * sn, b.x * sn + b.y * c);
            barrier(CLK_LOCAL_MEM_FENCE);
            s[2 * l - j] = a + b;
            s[2 * l - j + p] = a - b;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        out[base + l] = s[l];
        out[base + l + N / 2] = s[l + N / 2];
    }"""
    n = 1 << 20
    x, out = uniform(n, 2, low=-1), zeros(n, 2)
    return Case(source, [("k", (n // 2,), (128,), [x, out])], [out])


@suite
def histogram() -> Case:
    source = """
    kernel void k(global const uchar *x, global uint *out, int n) {
        local uint bins[256];
        int l = get_local_id(0);
        bins[l] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&bins[x[i]]);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&out[l], bins[l]);
    }"""
    n = 1 << 23
    x, out = integers(n, high=256, dtype=np.uint8), zeros(256, dtype=u32)
    return Case(source, [("k", (128 * 256,), (256,), [x, out, i32(n)])], [out])


@suite
def compact_atomic() -> Case:
    source = """
    kernel void k(global const float *x, global float *out, global uint *count, uint mask) {
        float v = x[get_global_id(0)];
        if (v > 0.75f) out[atomic_inc(count) & mask] = v;
    }"""
    n = 1 << 21
    x, out, count = uniform(n), zeros(n), zeros(1, dtype=u32)
    return Case(source, [("k", (n,), (256,), [x, out, count, u32(n - 1)])], [count])


@suite
def spmv_csr(n: int = 1 << 17) -> Case:
    source = """
    kernel void k(global const int *starts, global const int *col, global const float *val,
                  global const float *x, global float *y) {
        int row = get_global_id(0);
        float acc = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) acc += val[j] * x[col[j]];
        y[row] = acc;
    }"""
    lengths = 4 + integers(n, high=40)
    starts = np.concatenate([[0], np.cumsum(lengths)]).astype(i32)
    columns = ((np.repeat(np.arange(n), lengths) + integers(int(starts[-1]), high=4000, seed=1)) % n).astype(
        i32
    )
    values, x, y = uniform(len(columns)), uniform(n, seed=2), zeros(n)
    return Case(source, [("k", (n,), (128,), [starts, columns, values, x, y])], [y])


@suite
def rgba_tone() -> Case:
    source = """
    kernel void k(global const uchar4 *x, global uchar4 *out, float gain) {
        int i = get_global_id(0);
        float4 p = convert_float4(x[i]);
        float grey = dot(p.xyz, (float3)(0.25f, 0.625f, 0.125f));
        out[i] = convert_uchar4_sat_rte((float4)(mix((float3)grey, p.xyz, gain), p.w));
    }"""
    n = 1 << 22
    x, out = integers(n, 4, high=256, dtype=np.uint8), zeros(n, 4, dtype=np.uint8)
    return Case(source, [("k", (n,), None, [x, out, f32(1.5)])], [out])


@suite
def image_rotate() -> Case:
    source = """
    constant sampler_t linear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    kernel void k(read_only image2d_t in, global float4 *out, float c, float s) {
        int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0);
        float2 p = (float2)(x, y) - w / 2;
        out[y * w + x] = read_imagef(in, linear, (float2)(c * p.x - s * p.y, s * p.x + c * p.y) + w / 2);
    }"""
    n = 1024
    pixels, out = integers(n, n, 4, high=256, dtype=np.uint8), zeros(n, n, 4)
    return Case(
        source, [("k", (n, n), (16, 16), [Image(pixels), out, f32(0.96), f32(0.28)])], [out], tolerance=1e-2
    )
