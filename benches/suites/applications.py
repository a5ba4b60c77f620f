"""Kernels in the styles of scientific codes, graphics and neural networks."""

import numpy as np
from case import Case, Local, Suite, f32, f64, i32, integers, u32, uniform, zeros

suite = Suite()


@suite
def pathfinder() -> Case:
    """Several rows of a dynamic program at once, with a halo that shrinks and a loop that breaks."""
    source = """
    #define IN_RANGE(x, lo, hi) ((x) >= (lo) && (x) <= (hi))
    __kernel void climb(int steps, __global int *wall, __global int *from, __global int *to, int cols,
                        int start, __local int *prev, __local int *next) {
        int size = get_local_size(0), t = get_local_id(0);
        int first = (size - 2 * steps) * get_group_id(0) - steps, x = first + t;
        int lo = first < 0 ? -first : 0;
        int hi = first + size > cols ? cols - first - 1 : size - 1;
        int west = t - 1 < lo ? lo : t - 1, east = t + 1 > hi ? hi : t + 1;
        bool valid = IN_RANGE(t, lo, hi), computed = false;
        if (IN_RANGE(x, 0, cols - 1)) prev[t] = from[x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < steps; i++) {
            computed = false;
            if (IN_RANGE(t, i + 1, size - i - 2) && valid) {
                computed = true;
                next[t] = min(min(prev[west], prev[t]), prev[east]) + wall[cols * (start + i) + x];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i == steps - 1) break;
            if (computed) prev[t] = next[t];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (computed) to[x] = next[t];
    }"""
    cols, steps = 100_000, 20
    wall, a, b = integers(steps, cols, high=10), integers(cols, high=10, seed=1), zeros(cols, dtype=i32)
    groups = -(-cols // (256 - 2 * steps))
    arguments = [i32(steps), wall, a, b, i32(cols), i32(0), Local(1024), Local(1024)]
    return Case(source, [("climb", (groups * 256,), (256,), arguments)], [b])


@suite
def lu_blocks() -> Case:
    """The edge and the interior of a blocked LU step: half of a group works on each side."""
    source = """
    #define B 16
    __kernel void edge(__global const float *m, __global float *out, int n) {
        __local float dia[B * B], row[B * B], col[B * B];
        int g = get_group_id(0), t = get_local_id(0), k = t % B;
        if (t < B) {
            for (int i = 0; i < B / 2; i++) dia[i * B + k] = m[i * n + k];
            for (int i = 0; i < B; i++) row[i * B + k] = m[i * n + (g + 1) * B + k];
        } else {
            for (int i = B / 2; i < B; i++) dia[i * B + k] = m[i * n + k];
            for (int i = 0; i < B; i++) col[i * B + k] = m[((g + 1) * B + i) * n + k];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < B) {
            for (int i = 1; i < B; i++)
                for (int j = 0; j < i; j++) row[i * B + k] -= dia[i * B + j] * row[j * B + k];
        } else {
            for (int i = 0; i < B; i++) {
                for (int j = 0; j < i; j++) col[k * B + i] -= col[k * B + j] * dia[j * B + i];
                col[k * B + i] /= dia[i * B + i];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < B) for (int i = 0; i < B; i++) out[i * n + (g + 1) * B + k] = row[i * B + k];
        else for (int i = 0; i < B; i++) out[((g + 1) * B + i) * n + k] = col[i * B + k];
    }
    __kernel void interior(__global const float *m, __global float *out, int n) {
        __local float row[B * B], col[B * B];
        int x = get_local_id(0), y = get_local_id(1);
        int gx = (get_group_id(0) + 1) * B + x, gy = (get_group_id(1) + 1) * B + y;
        row[y * B + x] = out[y * n + gx];
        col[y * B + x] = out[gy * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        float sum = 0;
        for (int i = 0; i < B; i++) sum += col[y * B + i] * row[i * B + x];
        out[gy * n + gx] = m[gy * n + gx] - sum;
    }"""
    n = 1040
    m, out = uniform(n, n) + 16 * np.eye(n, dtype=f32), zeros(n, n)
    arguments = [m, out, i32(n)]
    launches = [("edge", (64 * 32,), (32,), arguments), ("interior", (1024, 1024), (16, 16), arguments)]
    return Case(source, launches, [out])


@suite
def speckle_diffusion() -> Case:
    """Neighbours come from tables of indices, and the position from `/` and `%`."""
    source = """
    __kernel void srad(__global const float *I, __global const int *iN, __global const int *iS,
                       __global const int *jW, __global const int *jE, __global float *c,
                       int rows, long count, float q0) {
        int e = get_group_id(0) * 256 + get_local_id(0);
        int row = (e + 1) % rows - 1, col = (e + 1) / rows;
        if ((e + 1) % rows == 0) { row = rows - 1; col--; }
        if (e < count) {
            float J = I[e];
            float n = I[iN[row] + rows * col] - J, s = I[iS[row] + rows * col] - J;
            float w = I[row + rows * jW[col]] - J, ea = I[row + rows * jE[col]] - J;
            float G2 = (n * n + s * s + w * w + ea * ea) / (J * J), L = (n + s + w + ea) / J;
            float num = 0.5f * G2 - (1.0f / 16.0f) * L * L, den = 1 + 0.25f * L;
            float k = 1.0f / (1.0f + (num / (den * den) - q0) / (q0 * (1 + q0)));
            if (k < 0) k = 0; else if (k > 1) k = 1;
            c[e] = k;
        }
    }"""
    rows, cols = 1002, 958
    image, c = uniform(cols, rows, low=1, high=2), zeros(cols, rows)
    tables = [np.clip(np.arange(n) + d, 0, n - 1).astype(i32) for n in (rows, cols) for d in (-1, 1)]
    arguments = [image, *tables, c, i32(rows), np.int64(rows * cols), f32(0.05)]
    return Case(source, [("srad", (-(-rows * cols // 256) * 256,), (256,), arguments)], [c], tolerance=1e-3)


@suite
def euler_flux() -> Case:
    """An unstructured mesh: small structs by value, and neighbours of three kinds."""
    source = """
    typedef struct { float x, y, z; } V;
    V velocity(float rho, V m) { V v = {m.x / rho, m.y / rho, m.z / rho}; return v; }
    float norm2(V v) { return v.x * v.x + v.y * v.y + v.z * v.z; }
    __kernel void flux(__global int *around, __global float *normals, __global float *u, __global float *out,
                       int n) {
        int i = get_global_id(0);
        if (i >= n) return;
        float rho = u[i], en = u[i + 4 * n];
        V m = {u[i + n], u[i + 2 * n], u[i + 3 * n]}, v = velocity(rho, m), f = {0, 0, 0};
        float p = 0.4f * (en - 0.5f * rho * norm2(v)), c = sqrt(1.4f * p / rho), fr = 0, fe = 0;
        for (int j = 0; j < 4; j++) {
            int k = around[i + j * n];
            V d = {normals[i + j * n], normals[i + (j + 4) * n], normals[i + (j + 8) * n]};
            if (k >= 0) {
                float rk = u[k], ek = u[k + 4 * n];
                V mk = {u[k + n], u[k + 2 * n], u[k + 3 * n]}, vk = velocity(rk, mk);
                float pk = 0.4f * (ek - 0.5f * rk * norm2(vk));
                float ck = sqrt(1.4f * pk / rk);
                float s = -0.1f * sqrt(norm2(d)) * (sqrt(norm2(v)) + sqrt(norm2(vk)) + c + ck);
                fr += s * (rho - rk) + 0.5f * (d.x * (m.x + mk.x) + d.y * (m.y + mk.y) + d.z * (m.z + mk.z));
                fe += s * (en - ek) + 0.5f * d.x * (v.x * (en + p) + vk.x * (ek + pk));
                f.x += s * (m.x - mk.x) + 0.5f * d.x * (v.x * m.x + p + vk.x * mk.x + pk);
                f.y += s * (m.y - mk.y) + 0.5f * d.y * (v.y * m.y + p + vk.y * mk.y + pk);
                f.z += s * (m.z - mk.z) + 0.5f * d.z * (v.z * m.z + p + vk.z * mk.z + pk);
            } else if (k == -1) {
                f.x += d.x * p; f.y += d.y * p; f.z += d.z * p;
            } else {
                fr += 0.5f * d.x * (m.x + 1.2f);
                fe += 0.5f * d.x * (v.x * (en + p) + 3.0f);
            }
        }
        out[i] = fr; out[i + n] = f.x; out[i + 2 * n] = f.y; out[i + 3 * n] = f.z; out[i + 4 * n] = fe;
    }"""
    n = 192 * 600
    around = np.clip(np.arange(n) + integers(4, n, high=400) - 200, 0, n - 1).astype(i32)
    kinds = integers(4, n, high=50, seed=1)
    around[kinds < 2] = -1 - kinds[kinds < 2]
    state, out = uniform(5, n, low=1, high=2), zeros(5, n)
    state[4] += 20
    return Case(source, [("flux", (n,), (192,), [around, uniform(12, n, seed=2), state, out, i32(n)])], [out])


@suite
def radix_split() -> Case:
    """Each group sorts its keys by four bits, a scan for each bit, with four keys in each work-item."""
    source = """
    uint scan(uint value, __local uint *s) {
        int i = get_local_id(0), n = get_local_size(0);
        s[i] = 0; i += n; s[i] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int d = 1; d < n; d *= 2) {
            uint t = s[i - d];
            barrier(CLK_LOCAL_MEM_FENCE);
            s[i] += t;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        return s[i - 1];
    }
    __kernel void split(__global const uint4 *in, __global uint4 *out, __local uint *s) {
        __local uint zeros;
        uint t = get_local_id(0), n = get_local_size(0);
        uint4 key = in[get_global_id(0)];
        for (uint bit = 0; bit < 4; bit++) {
            uint4 low = (~key >> bit) & 1, rank;
            rank.x = scan(low.x + low.y + low.z + low.w, s);
            rank.y = rank.x + low.x; rank.z = rank.y + low.y; rank.w = rank.z + low.z;
            if (t == n - 1) zeros = rank.w + low.w;
            barrier(CLK_LOCAL_MEM_FENCE);
            rank = select(zeros + 4 * t + (uint4)(0, 1, 2, 3) - rank, rank, low != 0);
            s[rank.x] = key.x; s[rank.y] = key.y; s[rank.z] = key.z; s[rank.w] = key.w;
            barrier(CLK_LOCAL_MEM_FENCE);
            key = vload4(t, s);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[get_global_id(0)] = key;
    }"""
    n = 1 << 20
    keys, out = integers(n, high=1 << 32, dtype=u32), zeros(n, dtype=u32)
    return Case(source, [("split", (n // 4,), (128,), [keys, out, Local(2048)])], [out])


@suite
def bitonic_global() -> Case:
    """The last stage of a bitonic sort, one launch for each distance."""
    source = """
    __kernel void exchange(__global uint *a, uint stage, uint pass) {
        uint t = get_global_id(0), distance = 1 << (stage - pass);
        uint left = t % distance + t / distance * 2 * distance, right = left + distance;
        uint x = a[left], y = a[right];
        if (((t / (1 << stage)) % 2 == 1) == (x < y)) { a[left] = y; a[right] = x; }
    }"""
    n, stage = 1 << 19, 17
    keys = integers(n, high=1 << 32, dtype=u32)
    launches = [("exchange", (n // 2,), (256,), [keys, u32(stage), u32(p)]) for p in range(stage + 1)]
    return Case(source, launches, [keys])


@suite
def median_3x3() -> Case:
    """A private array of bytes, sorted by loops."""
    source = """
    __kernel void median(__global const uchar *in, __global uchar *out, int w, int h) {
        int x = get_global_id(0), y = get_global_id(1);
        if (x >= w || y >= h) return;
        uchar v[9];
        int n = 0;
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++) v[n++] = in[clamp(y + j, 0, h - 1) * w + clamp(x + i, 0, w - 1)];
        for (int i = 1; i < 9; i++) {
            uchar key = v[i];
            int j = i - 1;
            while (j >= 0 && v[j] > key) { v[j + 1] = v[j]; j--; }
            v[j + 1] = key;
        }
        out[y * w + x] = v[4];
    }"""
    w, h = 1000, 700
    image, out = integers(h, w, high=256, dtype=np.uint8), zeros(h, w, dtype=np.uint8)
    return Case(source, [("median", (1008, 704), (16, 16), [image, out, i32(w), i32(h)])], [out])


@suite
def recursive_gaussian() -> Case:
    """A filter with feedback, down and up each column of packed pixels."""
    source = """
    float4 unpack(uint p) { return (float4)(p & 255, p >> 8 & 255, p >> 16 & 255, p >> 24); }
    uint pack(float4 c) { return as_uint(convert_uchar4_sat_rte(c)); }
    __kernel void blur(__global const uint *in, __global uint *out, int w, int h, float a, float b) {
        unsigned x = mul24((uint)get_group_id(0), (uint)get_local_size(0)) + get_local_id(0);
        if (x >= w) return;
        in += x; out += x;
        float4 xp = 0, yp = 0, yb = 0;
        for (int y = 0; y < h; y++, in += w, out += w) {
            float4 xc = unpack(*in), yc = a * xc + a * xp + b * yp - 0.0625f * yb;
            *out = pack(yc);
            xp = xc; yb = yp; yp = yc;
        }
        xp = yp = yb = 0;
        for (int y = h - 1; y >= 0; y--) {
            in -= w; out -= w;
            float4 xc = unpack(*in), yc = a * xp + b * yp - 0.0625f * yb;
            *out = pack(unpack(*out) + yc);
            xp = xc; yb = yp; yp = yc;
        }
    }"""
    w, h = 1920, 1080
    image, out = integers(h, w, high=1 << 32, dtype=u32), zeros(h, w, dtype=u32)
    arguments = [image, out, i32(w), i32(h), f32(0.125), f32(0.5)]
    return Case(source, [("blur", (w,), (64,), arguments)], [out], outliers=1e-3)


@suite
def layer_norm() -> Case:
    """A group for each row, with two reductions, on data stored as `half`."""
    source = """
    float total(float v, __local float *s) {
        int t = get_local_id(0);
        s[t] = v;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint d = get_local_size(0) / 2; d > 0; d /= 2) {
            if (t < d) s[t] += s[t + d];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        v = s[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        return v;
    }
    __kernel void norm(__global void *src, ulong offset, __global float *dst, int n, ulong pitch,
                       __local float *s) {
        __global half *x = (__global half *)((__global char *)src + offset + get_group_id(0) * pitch);
        __global float *y = dst + get_group_id(0) * n;
        float sum = 0, squares = 0;
        for (int i = get_local_id(0); i < n; i += get_local_size(0)) sum += vload_half(i, x);
        float mean = total(sum, s) / n;
        for (int i = get_local_id(0); i < n; i += get_local_size(0)) {
            y[i] = vload_half(i, x) - mean;
            squares += y[i] * y[i];
        }
        float scale = rsqrt(total(squares, s) / n + 1e-5f);
        for (int i = get_local_id(0); i < n; i += get_local_size(0)) {
            float v = y[i] * scale;
            y[i] = 0.5f * v * (1 + tanh(0.79788456f * v * (1 + 0.044715f * v * v)));
        }
    }"""
    rows, n = 2048, 768
    x, y = uniform(rows, n).astype(np.float16), zeros(rows, n)
    arguments = [x, np.uint64(0), y, i32(n), np.uint64(2 * n), Local(256)]
    return Case(source, [("norm", (rows * 64,), (64,), arguments)], [y])


@suite
def quantized_gemv() -> Case:
    """Weights of four bits in packed blocks, a group for each row."""
    source = """
    struct __attribute__((packed)) block { ushort d; uchar q[16]; };
    __kernel void gemv(__global struct block *w, __local float *tmp, __global float *x, __global float *y,
                       int cols) {
        int size = get_local_size(0), row = get_group_id(0), t = get_local_id(0);
        tmp[t] = 0;
        for (int col = 2 * t; col < cols; col += 2 * size) {
            int b = (row * cols + col) / 32, k = col % 32 / 2, first = col - col % 32;
            float d = vload_half(0, (__global half *)&w[b].d);
            uchar q = w[b].q[k];
            tmp[t] += ((q & 15) - 8) * d * x[first + k];
            tmp[t] += ((q >> 4) - 8) * d * x[first + k + 16];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int s = size / 2; s > 0; s >>= 1) {
            if (t < s) tmp[t] += tmp[t + s];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (t == 0) y[row] = tmp[0];
    }"""
    rows, cols = 2048, 4096
    blocks = integers(rows * cols // 32, 9, high=1 << 16, dtype=np.uint16)
    blocks[:, 0] = uniform(len(blocks)).astype(np.float16).view(np.uint16)
    y = zeros(rows)
    return Case(
        source, [("gemv", (rows * 32,), (32,), [blocks, Local(128), uniform(cols), y, i32(cols)])], [y]
    )


@suite
def max_pool() -> Case:
    """A flat index cut into four coordinates, and windows that are clipped."""
    source = """
    __kernel void pool(int count, __global const float *in, int h, int w, int ph, int pw, int size,
                       int stride, int pad, __global float *out, __global int *where) {
        for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
            int x0 = i % pw * stride - pad, y0 = i / pw % ph * stride - pad;
            int x1 = min(x0 + size, w), y1 = min(y0 + size, h), at = -1;
            __global const float *plane = in + i / pw / ph * h * w;
            float best = -FLT_MAX;
            for (int y = max(y0, 0); y < y1; ++y)
                for (int x = max(x0, 0); x < x1; ++x)
                    if (plane[y * w + x] > best) { at = y * w + x; best = plane[at]; }
            out[i] = best;
            where[i] = at;
        }
    }"""
    planes, side = 256, 112
    count = planes * side * side // 4
    out, where = zeros(count), zeros(count, dtype=i32)
    sizes = map(i32, (side, side, side // 2, side // 2, 3, 2, 1))
    arguments = [i32(count), uniform(planes, side, side), *sizes, out, where]
    return Case(source, [("pool", (256 * 128,), (128,), arguments)], [out, where])


@suite
def tree_traversal() -> Case:
    """Rays through a hierarchy of boxes, each with a stack of its own."""
    source = """
    typedef struct { float4 lo, hi; } Box;
    __kernel void trace(__global const Box *boxes, __global float *depth, int leaves) {
        int x = get_global_id(0), y = get_global_id(1), w = get_global_size(0);
        float3 origin = (float3)(0.5f, 0.5f, -1.5f);
        float3 inverse = 1.0f / normalize((float3)((x + 0.5f) / w - 0.5f, (y + 0.5f) / w - 0.5f, 1.5f));
        int stack[32], top = 0;
        float nearest = 100;
        stack[top++] = 1;
        while (top) {
            int node = stack[--top];
            float3 a = (boxes[node].lo.xyz - origin) * inverse, b = (boxes[node].hi.xyz - origin) * inverse;
            float3 in = fmin(a, b), out = fmax(a, b);
            float enter = fmax(fmax(in.x, in.y), in.z), leave = fmin(fmin(out.x, out.y), out.z);
            if (enter > leave || enter > nearest) continue;
            if (node >= leaves) nearest = enter;
            else { stack[top++] = 2 * node + 1; stack[top++] = 2 * node; }
        }
        depth[y * w + x] = nearest;
    }"""
    levels, side = 12, 384
    leaves = 1 << levels
    centres = uniform(leaves, 4)
    for level in range(levels):
        parts = centres.reshape(1 << level, -1, 4)
        centres = np.take_along_axis(parts, parts[:, :, level % 3].argsort()[:, :, None], 1).reshape(-1, 4)
    boxes = zeros(2 * leaves, 2, 4)
    boxes[leaves:, 0], boxes[leaves:, 1] = centres - 0.012, centres + 0.012
    for node in range(leaves - 1, 0, -1):
        boxes[node] = boxes[2 * node : 2 * node + 2, 0].min(0), boxes[2 * node : 2 * node + 2, 1].max(0)
    depth = zeros(side, side)
    return Case(
        source, [("trace", (side, side), (8, 8), [boxes, depth, i32(leaves)])], [depth], outliers=1e-3
    )


@suite
def text_search() -> Case:
    """Compares bytes until the first difference."""
    source = """
    __kernel void find(__global const uchar *text, uint length, __constant uchar *word, uint size,
                       __global uint *count) {
        size_t at = get_global_id(0);
        if (at + size > length) return;
        for (uint i = 0; i < size; i++) {
            uchar c = text[at + i];
            if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
            if (c != word[i]) return;
        }
        atomic_inc(count);
    }"""
    n = 1 << 23
    text, count = integers(n, high=58, dtype=np.uint8) + np.uint8(65), zeros(1, dtype=u32)
    arguments = [text, u32(n), np.frombuffer(b"four", np.uint8), u32(4), count]
    return Case(source, [("find", (n,), None, arguments)], [count])


@suite
def wave_3d() -> Case:
    """A stencil of radius 4 that walks along z, with a queue of registers and a tile in local memory."""
    source = """
    #define R 4
    __kernel void wave(__global float *out, __global const float *in, __constant float *k,
                       int nx, int ny, int nz) {
        __local float tile[8 + 2 * R][32 + 2 * R];
        int lx = get_local_id(0), ly = get_local_id(1), sy = nx + 2 * R, sz = sy * (ny + 2 * R);
        int at = (get_global_id(1) + R) * sy + get_global_id(0) + R, tx = lx + R, ty = ly + R;
        float column[2 * R + 1];
        for (int i = 1; i <= 2 * R; i++) column[i] = in[at + (i - 1) * sz];
        at += R * sz;
        for (int z = 0; z < nz; z++, at += sz) {
            for (int i = 0; i < 2 * R; i++) column[i] = column[i + 1];
            column[2 * R] = in[at + R * sz];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (ly < R) { tile[ly][tx] = in[at - R * sy]; tile[ty + 8][tx] = in[at + 8 * sy]; }
            if (lx < R) { tile[ty][lx] = in[at - R]; tile[ty][tx + 32] = in[at + 32]; }
            tile[ty][tx] = column[R];
            barrier(CLK_LOCAL_MEM_FENCE);
            float v = k[0] * column[R];
            for (int i = 1; i <= R; i++)
                v += k[i] * (column[R + i] + column[R - i] + tile[ty - i][tx] + tile[ty + i][tx]
                             + tile[ty][tx - i] + tile[ty][tx + i]);
            out[at] = v;
        }
    }"""
    n = 128
    field, out = uniform(n + 8, n + 8, n + 8), zeros(n + 8, n + 8, n + 8)
    return Case(source, [("wave", (n, n), (32, 8), [out, field, uniform(5), *[i32(n)] * 3])], [out])


@suite
def particle_deposit() -> Case:
    """Adds floats to a grid by compare-and-swap."""
    source = """
    void add(volatile __global float *p, float v) {
        union { uint u; float f; } old, sum;
        do { old.f = *p; sum.f = old.f + v; }
        while (atomic_cmpxchg((volatile __global uint *)p, old.u, sum.u) != old.u);
    }
    __kernel void deposit(__global const float2 *at, __global float *grid, int side) {
        float2 cell, f = fract(at[get_global_id(0)] * (side - 1), &cell);
        int i = (int)cell.y * side + (int)cell.x;
        add(grid + i, (1 - f.x) * (1 - f.y));
        add(grid + i + 1, f.x * (1 - f.y));
        add(grid + i + side, (1 - f.x) * f.y);
        add(grid + i + side + 1, f.x * f.y);
    }"""
    n, side = 1 << 18, 512
    at, grid = uniform(n, 2, high=0.999), zeros(side, side)
    at = at[at[:, 1].argsort()]
    return Case(source, [("deposit", (n,), (64,), [at, grid, i32(side)])], [grid])


@suite
def nearest_neighbours() -> Case:
    """Each query keeps its eight best candidates in a sorted private array."""
    source = """
    __kernel void nearest(__global const float *points, __global const float *queries, __global int *out,
                          int n, int dims, int k) {
        int q = get_global_id(0), index[16];
        float best[16];
        for (int i = 0; i < k; i++) best[i] = INFINITY;
        for (int p = 0; p < n; p++) {
            float d = 0;
            for (int c = 0; c < dims; c++) {
                float e = points[p * dims + c] - queries[q * dims + c];
                d += e * e;
            }
            if (d < best[k - 1]) {
                int i = k - 1;
                for (; i > 0 && best[i - 1] > d; i--) { best[i] = best[i - 1]; index[i] = index[i - 1]; }
                best[i] = d; index[i] = p;
            }
        }
        for (int i = 0; i < k; i++) out[q * k + i] = index[i];
    }"""
    n, queries, dims, k = 4000, 1024, 12, 8
    out = zeros(queries, k, dtype=i32)
    arguments = [uniform(n, dims), uniform(queries, dims, seed=1), out, i32(n), i32(dims), i32(k)]
    return Case(source, [("nearest", (queries,), (64,), arguments)], [out], outliers=1e-2)


@suite
def life_torus() -> Case:
    """Bytes, with neighbours that wrap around by `%`."""
    source = """
    __kernel void life(__global const char *a, __global char *b, unsigned w, unsigned h) {
        unsigned x = get_global_id(0), y = get_global_id(1);
        int n = 0;
        for (int j = -1; j <= 1; j++)
            for (int i = -1; i <= 1; i++)
                if (i || j) n += a[(y + h + j) % h * w + (x + w + i) % w];
        b[y * w + x] = n == 3 || (n == 2 && a[y * w + x]);
    }"""
    w, h = 2000, 1500
    a, b = integers(h, w, high=2, dtype=np.int8), zeros(h, w, dtype=np.int8)
    return Case(source, [("life", (w, h), None, [a, b, u32(w), u32(h)])], [b])


@suite
def spmv_vector_f64() -> Case:
    """A sparse product with 32 work-items on each row."""
    source = """
    __kernel void spmv(__global const double *val, __global const double *x, __global const int *col,
                       __global const int *start, int rows, __global double *y) {
        __local volatile double part[128];
        int t = get_local_id(0), lane = t & 31, row = get_group_id(0) * (get_local_size(0) / 32) + t / 32;
        part[t] = 0;
        if (row < rows) {
            double sum = 0;
            for (int j = start[row] + lane; j < start[row + 1]; j += 32) sum += val[j] * x[col[j]];
            part[t] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int d = 16; d; d >>= 1) {
            if (lane < d) part[t] += part[t + d];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (lane == 0 && row < rows) y[row] = part[t];
    }"""
    rows = 16384
    start = np.concatenate([[0], (20 + integers(rows, high=100)).cumsum()]).astype(i32)
    y = zeros(rows, dtype=f64)
    arguments = [uniform(start[-1], dtype=f64), uniform(rows, dtype=f64), integers(start[-1], high=rows)]
    return Case(source, [("spmv", (rows * 32,), (128,), [*arguments, start, i32(rows), y])], [y])


@suite
def stockham_fft() -> Case:
    """Radix-4 passes through global memory, on `float2`."""
    source = """
    float2 turn(float2 a, float angle) {
        float c, s = sincos(angle, &c);
        return (float2)(a.x * c - a.y * s, a.x * s + a.y * c);
    }
    __kernel void radix4(__global const float2 *x, __global float2 *y, int p) {
        int t = get_global_size(0), i = get_global_id(0), k = i & (p - 1);
        float angle = -M_PI_F * k / (2 * p);
        x += i; y += ((i - k) << 2) + k;
        float2 a = x[0], b = turn(x[t], angle), c = turn(x[2 * t], 2 * angle), d = turn(x[3 * t], 3 * angle);
        float2 e = a + c, f = a - c, g = b + d, h = (b - d).yx * (float2)(1, -1);
        y[0] = e + g; y[p] = f + h; y[2 * p] = e - g; y[3 * p] = f - h;
    }"""
    n = 1 << 18
    arrays = [uniform(n, 2, low=-1), *[zeros(n, 2), zeros(n, 2)] * 5]
    launches = [("radix4", (n // 4,), (256,), [*arrays[s : s + 2], i32(4**s)]) for s in range(9)]
    return Case(source, launches, [arrays[9]])


@suite
def gradient_noise() -> Case:
    """Octaves of noise from a table of permutations, with a `switch` on the hash."""
    source = """
    float slope(int hash, float2 d) {
        switch (hash & 3) {
        case 0: return d.x + d.y;
        case 1: return d.y - d.x;
        case 2: return d.x - d.y;
        default: return -d.x - d.y;
        }
    }
    float noise(__constant int *P, float2 p) {
        float2 cell = floor(p), d = p - cell, s = d * d * d * (d * (d * 6 - 15) + 10);
        int2 i = convert_int2(cell) & 255;
        int a = P[i.x] + i.y, b = P[i.x + 1] + i.y;
        float low = mix(slope(P[a], d), slope(P[b], d - (float2)(1, 0)), s.x);
        return mix(low, mix(slope(P[a + 1], d - (float2)(0, 1)), slope(P[b + 1], d - 1), s.x), s.y);
    }
    __kernel void clouds(__constant int *P, __global float4 *out, float scale, int octaves) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float2 p = convert_float2(at) * scale;
        float v = 0;
        for (int o = 0; o < octaves; o++) v += fabs(noise(P, p * (1 << o))) * pow(0.5f, o);
        out[at.y * get_global_size(0) + at.x] = (float4)(v, v, smoothstep(0.0f, 1.0f, v), 1);
    }"""
    table, out = np.tile(np.random.default_rng(0).permutation(256).astype(i32), 2), zeros(512, 512, 4)
    return Case(source, [("clouds", (512, 512), None, [table, out, f32(0.013), i32(6)])], [out])
