"""Kernels in the styles of tutorials, benchmark suites and signal processing."""

import numpy as np
from case import Case, Image, Local, Suite, f32, f64, i32, integers, u32, uniform, zeros

suite = Suite()


@suite
def fir_filter() -> Case:
    source = """
    __kernel void fir(__global const float *in, __global const float *taps, __global float *out, uint n) {
        uint t = get_global_id(0);
        float sum = 0;
        for (uint i = 0; i < n; i++) sum += taps[i] * in[t + n - 1 - i];
        out[t] = sum;
    }"""
    n, taps = 1 << 19, 127
    out = zeros(n)
    return Case(source, [("fir", (n,), (128,), [uniform(n + taps), uniform(taps), out, u32(taps)])], [out])


@suite
def haar_wavelet() -> Case:
    """Each level halves the work-items that take part, and reads pairs."""
    source = """
    __kernel void haar(__global const float *in, __global float *out, __local float *s, uint levels) {
        size_t t = get_local_id(0), n = get_local_size(0), base = get_group_id(0) * 2 * n;
        s[2 * t] = in[base + 2 * t];
        s[2 * t + 1] = in[base + 2 * t + 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        uint active = n;
        for (uint level = 0; level < levels; level++, active >>= 1) {
            float a, b;
            if (t < active) { a = s[2 * t]; b = s[2 * t + 1]; }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (t < active) { s[t] = (a + b) * M_SQRT1_2_F; out[base + active + t] = (a - b) * M_SQRT1_2_F; }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (t == 0) out[base] = s[0];
    }"""
    n = 1 << 21
    out = zeros(n)
    return Case(source, [("haar", (n // 2,), (256,), [uniform(n), out, Local(2048), u32(9)])], [out])


@suite
def back_propagation() -> Case:
    source = """
    __kernel void adjust(__global float *delta, int hidden, __global float *input, __global float *w,
                         __global float *old) {
        int tx = get_local_id(0), ty = get_local_id(1), by = get_group_id(1);
        int at = (hidden + 1) * 16 * by + (hidden + 1) * ty + tx + 1 + (hidden + 1);
        int y = 16 * by + ty + 1, x = tx + 1;
        w[at] += 0.3f * delta[x] * input[y] + 0.3f * old[at];
        old[at] = 0.3f * delta[x] * input[y] + 0.3f * old[at];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (ty == 0 && by == 0) {
            w[x] += 0.3f * delta[x] + 0.3f * old[x];
            old[x] = 0.3f * delta[x] + 0.3f * old[x];
        }
    }"""
    n = 65536
    w, old = uniform(n + 1, 17), uniform(n + 1, 17, seed=1)
    return Case(source, [("adjust", (16, n), (16, 16), [uniform(17), i32(16), uniform(n + 1), w, old])], [w])


@suite
def angular_histogram() -> Case:
    """All pairs, a binary search for the bin, and local atomics."""
    source = """
    __kernel void pairs(__global const float4 *p, int n, __constant float *edges, __global uint *total) {
        __local uint bins[22];
        int t = get_local_id(0);
        if (t < 22) bins[t] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        float4 me = p[get_global_id(0)];
        for (int j = 0; j < n; j++) {
            float d = dot(me.xyz, p[j].xyz);
            int lo = 0, hi = 20;
            while (hi > lo + 1) {
                int mid = (lo + hi) / 2;
                if (d >= edges[mid]) hi = mid; else lo = mid;
            }
            atomic_inc(&bins[hi]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < 22) atomic_add(&total[t], bins[t]);
    }"""
    n, total = 1536, zeros(22, dtype=u32)
    points, edges = integers(n, 4, high=64).astype(f32) / 64, np.linspace(2, 0, 21, dtype=f32)
    return Case(source, [("pairs", (n,), (128,), [points, i32(n), edges, total])], [total])


@suite
def queens() -> Case:
    """Backtracking with bit masks, from a different start in each work-item."""
    source = """
    __kernel void count(__global uint *out, int n) {
        uint all = (1u << n) - 1, cols[16], left[16], right[16], open[16], found = 0;
        uint id = get_global_id(0), c = 0, l = 0, r = 0;
        for (int i = 0; i < 4; i++, id /= n) {
            uint bit = 1u << id % n;
            if (bit & (c | l | r)) { out[get_global_id(0)] = 0; return; }
            c |= bit; l = (l | bit) << 1; r = (r | bit) >> 1;
        }
        int d = 0;
        cols[0] = c; left[0] = l; right[0] = r; open[0] = all & ~(c | l | r);
        while (d >= 0) {
            if (!open[d]) { d--; continue; }
            uint bit = open[d] & -open[d];
            open[d] ^= bit;
            c = cols[d] | bit; l = (left[d] | bit) << 1; r = (right[d] | bit) >> 1;
            if (c == all) { found++; continue; }
            d++;
            cols[d] = c; left[d] = l; right[d] = r; open[d] = all & ~(c | l | r);
        }
        out[get_global_id(0)] = found;
    }"""
    n = 12
    out = zeros(n**4, dtype=u32)
    return Case(source, [("count", (n**4,), None, [out, i32(n)])], [out])


@suite
def counter_random() -> Case:
    """Philox rounds with `mul_hi`, then normal numbers."""
    source = """
    __kernel void normals(__global float4 *out, uint seed) {
        uint4 c = (uint4)(get_global_id(0), 0, 1, 2);
        uint2 k = (uint2)(seed, 7);
        for (int i = 0; i < 10; i++, k += (uint2)(0x9E3779B9, 0xBB67AE85))
            c = (uint4)(mul_hi(0xCD9E8D57u, c.z) ^ c.y ^ k.x, 0xCD9E8D57u * c.z,
                        mul_hi(0xD2511F53u, c.x) ^ c.w ^ k.y, 0xD2511F53u * c.x);
        float4 u = (convert_float4(c >> 8) + 0.5f) * 0x1p-24f;
        float2 r = sqrt(-2 * log(u.lo));
        out[get_global_id(0)] = (float4)(r * cospi(2 * u.hi), r * sinpi(2 * u.hi));
    }"""
    out = zeros(1 << 19, 4)
    return Case(source, [("normals", (len(out),), (256,), [out, u32(5)])], [out], tolerance=1e-3)


@suite
def keccak_lanes() -> Case:
    """Twenty-five 64-bit words in a private array, with loops for the compiler to unroll."""
    source = """
    __constant int turn[24] = {1,3,6,10,15,21,28,36,45,55,2,14,27,41,56,8,25,43,62,18,39,61,20,44};
    __constant int goal[24] = {10,7,11,17,18,3,5,16,8,21,24,4,15,23,19,13,12,2,20,14,22,9,6,1};
    __kernel void sponge(__global const ulong *keys, __global ulong *out) {
        ulong s[25] = {get_global_id(0), 6}, b[5];
        for (int round = 0; round < 24; round++) {
            for (int i = 0; i < 5; i++) b[i] = s[i] ^ s[i + 5] ^ s[i + 10] ^ s[i + 15] ^ s[i + 20];
            for (int i = 0; i < 5; i++)
                for (int j = 0; j < 25; j += 5) s[j + i] ^= b[(i + 4) % 5] ^ rotate(b[(i + 1) % 5], 1ul);
            ulong t = s[1];
            for (int i = 0; i < 24; i++) {
                ulong u = s[goal[i]];
                s[goal[i]] = rotate(t, (ulong)turn[i]);
                t = u;
            }
            for (int j = 0; j < 25; j += 5) {
                for (int i = 0; i < 5; i++) b[i] = s[j + i];
                for (int i = 0; i < 5; i++) s[j + i] ^= ~b[(i + 1) % 5] & b[(i + 2) % 5];
            }
            s[0] ^= keys[round];
        }
        out[get_global_id(0)] = s[0];
    }"""
    out = zeros(1 << 16, dtype=np.uint64)
    return Case(
        source, [("sponge", (len(out),), (64,), [integers(24, high=1 << 63, dtype=np.uint64), out])], [out]
    )


@suite
def bayer_demosaic() -> Case:
    """Branches on the parity of the position, and `ushort` in and out."""
    source = """
    __kernel void demosaic(__global const ushort *in, __global ushort4 *out, int w, int h) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
        __global const ushort *p = in + y * w + x;
        int across = (p[-1] + p[1]) / 2, down = (p[-w] + p[w]) / 2;
        int corners = (p[-w - 1] + p[-w + 1] + p[w - 1] + p[w + 1]) / 4;
        int4 c;
        int sides = (across + down) / 2;
        if ((y & 1) == 0) c = (x & 1) ? (int4)(across, *p, down, 0) : (int4)(*p, sides, corners, 0);
        else c = (x & 1) ? (int4)(corners, sides, *p, 0) : (int4)(down, *p, across, 0);
        out[y * w + x] = convert_ushort4_sat(c);
    }"""
    w, h = 1600, 1200
    out = zeros(h, w, 4, dtype=np.uint16)
    arguments = [integers(h, w, high=4096, dtype=np.uint16), out, i32(w), i32(h)]
    return Case(source, [("demosaic", (w, h), (16, 8), arguments)], [out])


@suite
def back_projection() -> Case:
    """Interpolates in one row of a sinogram for each angle."""
    source = """
    __kernel void project(__global const float *sino, __constant float2 *turns, __global float *out,
                          int angles, int width) {
        int n = get_global_size(0), x = get_global_id(0), y = get_global_id(1);
        float sum = 0;
        for (int a = 0; a < angles; a++) {
            float t = (x - n / 2) * turns[a].x + (y - n / 2) * turns[a].y + width / 2;
            int i = (int)floor(t);
            if (i >= 0 && i < width - 1) sum += mix(sino[a * width + i], sino[a * width + i + 1], t - i);
        }
        out[y * n + x] = sum * M_PI_F / angles;
    }"""
    n, angles = 256, 180
    turn = np.linspace(0, np.pi, angles)
    turns, out = np.stack([np.cos(turn), np.sin(turn)], 1).astype(f32), zeros(n, n)
    arguments = [uniform(angles, 400), turns, out, i32(angles), i32(400)]
    return Case(source, [("project", (n, n), (16, 16), arguments)], [out])


@suite
def tridiagonal_f64() -> Case:
    """Each work-item solves a system along its own row."""
    source = """
    __kernel void thomas(__global const double *d, __global double *c, __global double *x, int n, double r) {
        int at = get_global_id(0) * n;
        c[at] = -r / (1 + 2 * r);
        x[at] = d[at] / (1 + 2 * r);
        for (int i = at + 1; i < at + n; i++) {
            double m = 1 / (1 + 2 * r + r * c[i - 1]);
            c[i] = -r * m;
            x[i] = (d[i] + r * x[i - 1]) * m;
        }
        for (int i = at + n - 2; i >= at; i--) x[i] -= c[i] * x[i + 1];
    }"""
    rows, n = 2048, 300
    c, x = zeros(rows, n, dtype=f64), zeros(rows, n, dtype=f64)
    return Case(
        source, [("thomas", (rows,), (64,), [uniform(rows, n, dtype=f64), c, x, i32(n), f64(0.4)])], [x]
    )


@suite
def page_rank() -> Case:
    """Neighbours in a padded table, ended by -1."""
    source = """
    __kernel void rank(__global const int *links, __global const float *old, __global const int *degree,
                       __global float *out, int n, int most) {
        int v = get_global_id(0);
        if (v >= n) return;
        float sum = 0;
        for (int k = 0; k < most; k++) {
            int u = links[k * n + v];
            if (u < 0) break;
            sum += old[u] / degree[u];
        }
        out[v] = 0.15f / n + 0.85f * sum;
    }"""
    n, most = 100_000, 24
    links, degree, out = integers(most, n, high=n), 1 + integers(n, high=most, seed=1), zeros(n)
    links[np.arange(most)[:, None] >= degree] = -1
    return Case(
        source, [("rank", (100_096,), (256,), [links, uniform(n), degree, out, i32(n), i32(most)])], [out]
    )


@suite
def sphere_marching() -> Case:
    """Distance functions through calls, as in a shader."""
    source = """
    float box(float3 p, float3 b) { return length(fmax(fabs(p) - b, 0.0f)) - 0.05f; }
    float scene(float3 p) {
        float3 q = (float3)(fmod(fabs(p.x), 2.0f) - 1, p.y, fmod(fabs(p.z), 2.0f) - 1);
        return min(p.y + 0.6f + 0.05f * sin(3 * p.x), max(box(q, (float3)0.4f), 0.55f - length(q)));
    }
    __kernel void march(__global float *out) {
        int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0);
        float3 eye = (float3)(0, 1, 0), ray = normalize((float3)(x - w / 2, -y, w));
        float t = 0;
        for (int i = 0; i < 64 && t < 20; i++) {
            float d = scene(eye + t * ray);
            if (d < 1e-3f) break;
            t += d;
        }
        out[y * w + x] = exp(-0.1f * t);
    }"""
    out = zeros(240, 320)
    return Case(source, [("march", (320, 240), None, [out])], [out], tolerance=1e-2, outliers=1e-2)


@suite
def int8_matmul() -> Case:
    """Products of `char4` along rows of both matrices."""
    source = """
    __kernel void product(__global const char4 *a, __global const char4 *b, __global char *c, int k) {
        int i = get_global_id(1), j = get_global_id(0), n = get_global_size(0);
        int4 sum = 0;
        for (int p = 0; p < k; p++) sum += convert_int4(a[i * k + p]) * convert_int4(b[j * k + p]);
        c[i * n + j] = convert_char_sat((sum.x + sum.y + sum.z + sum.w) >> 12);
    }"""
    n, k = 384, 512
    a, b = (integers(n, k, high=256, dtype=np.uint8, seed=seed).view(np.int8) for seed in (0, 1))
    c = zeros(n, n, dtype=np.int8)
    return Case(source, [("product", (n, n), (8, 8), [a, b, c, i32(k // 4)])], [c])


@suite
def image_pyramid() -> Case:
    """Filtered reads at normalized coordinates."""
    source = """
    __constant sampler_t S = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
    __kernel void halve(read_only image2d_t in, __global float4 *out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float2 step = 1.0f / convert_float2(get_image_dim(in)), p = convert_float2(2 * at + 1) * step;
        float4 sum = 0;
        for (int j = -1; j <= 1; j += 2)
            for (int i = -1; i <= 1; i += 2) sum += read_imagef(in, S, p + 0.75f * step * (float2)(i, j));
        out[at.y * get_global_size(0) + at.x] = sum / 4;
    }"""
    pixels, out = integers(768, 1024, 4, high=256, dtype=np.uint8), zeros(384, 512, 4)
    return Case(source, [("halve", (512, 384), (16, 16), [Image(pixels), out])], [out], tolerance=1e-2)


@suite
def ising_checkerboard() -> Case:
    """Every other site, with a generator's state in global memory."""
    source = """
    __kernel void sweep(__global int *spin, __global ulong *state, int n, int colour, float beta) {
        int y = get_global_id(1), x = 2 * get_global_id(0) + ((y + colour) & 1), id = y * n / 2 + x / 2;
        int around = spin[y * n + (x == 0 ? n - 1 : x - 1)] + spin[y * n + (x == n - 1 ? 0 : x + 1)]
                   + spin[(y + 1) % n * n + x] + spin[(y + n - 1) % n * n + x];
        ulong s = state[id] = state[id] * 6364136223846793005ul + 1442695040888963407ul;
        int cost = 2 * spin[y * n + x] * around;
        if (cost <= 0 || (s >> 40) * 0x1p-24f < exp(-beta * cost)) spin[y * n + x] *= -1;
    }"""
    n = 1024
    spin, state = 2 * integers(n, n, high=2) - 1, integers(n * n // 2, high=1 << 63, dtype=np.uint64)
    launches = [("sweep", (n // 2, n), (32, 4), [spin, state, i32(n), i32(c), f32(0.3)]) for c in (0, 1)]
    return Case(source, launches, [spin], outliers=1e-4)


@suite
def argmax_rows() -> Case:
    """A reduction of pairs, in which each work-item first takes a block of its own."""
    source = """
    typedef struct { float value; int index; } Best;
    __kernel void argmax(__global const float *x, __global int *out, int n) {
        __local Best best[128];
        int t = get_local_id(0), each = (n + 127) / 128;
        Best mine = {-INFINITY, -1};
        x += get_group_id(0) * n;
        for (int i = t * each; i < min(n, (t + 1) * each); i++) if (x[i] > mine.value) mine = (Best){x[i], i};
        best[t] = mine;
        for (int d = 1; d < 128; d *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (t % (2 * d) == 0 && best[t + d].value > best[t].value) best[t] = best[t + d];
        }
        if (!t) out[get_group_id(0)] = best[0].index;
    }"""
    rows, n = 600, 5000
    out = zeros(rows, dtype=i32)
    return Case(source, [("argmax", (rows * 128,), (128,), [uniform(rows, n), out, i32(n)])], [out])
