"""Linear algebra, simulation and finance."""

from typing import Any

import numpy as np
from case import Case, Local, Suite, f32, f64, i32, integers, uniform, zeros

suite = Suite()


@suite
def syr2k_accumulate() -> Case:
    """Sums straight into global memory, and neighbouring work-items walk different rows."""
    source = """
    typedef float DATA_TYPE;
    __kernel void syr2k(__global DATA_TYPE *a, __global DATA_TYPE *b, __global DATA_TYPE *c,
                        DATA_TYPE alpha, DATA_TYPE beta, int m, int n) {
        int j = get_global_id(0);
        int i = get_global_id(1);
        if ((i < n) && (j < n)) {
            c[i * n + j] *= beta;
            for (int k = 0; k < m; k++)
                c[i * n + j] += alpha * a[i * m + k] * b[j * m + k] + alpha * b[i * m + k] * a[j * m + k];
        }
    }"""
    n, m = 300, 200
    a, b, c = uniform(n, m), uniform(n, m, seed=1), uniform(n, n, seed=2)
    arguments = [a, b, c, f32(1.5), f32(0.25), i32(m), i32(n)]
    return Case(source, [("syr2k", (320, 304), (32, 8), arguments)], [c])


@suite
def normal_equations_f64() -> Case:
    """A'(Ax): a walk along rows, then a walk down columns, both summing into global memory."""
    source = """
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    __kernel void times(__global double *A, __global double *x, __global double *tmp, int rows, int cols) {
        int i = get_global_id(0);
        if (i < rows) {
            tmp[i] = 0.0;
            for (int j = 0; j < cols; j++) tmp[i] += A[i * cols + j] * x[j];
        }
    }
    __kernel void times_transposed(__global double *A, __global double *tmp, __global double *y,
                                   int rows, int cols) {
        int j = get_global_id(0);
        if (j < cols) {
            y[j] = 0.0;
            for (int i = 0; i < rows; i++) y[j] += A[i * cols + j] * tmp[i];
        }
    }"""
    rows, columns = 2000, 1500
    a, x = uniform(rows, columns, dtype=f64), uniform(columns, dtype=f64, seed=1)
    between, y = zeros(rows, dtype=f64), zeros(columns, dtype=f64)
    launches = [
        ("times", (2016,), (32,), [a, x, between, i32(rows), i32(columns)]),
        ("times_transposed", (1504,), (32,), [a, between, y, i32(rows), i32(columns)]),
    ]
    return Case(source, launches, [y], tolerance=1e-12)


@suite
def covariance() -> Case:
    """A triangular loop over pairs of columns, so work-items have very uneven work."""
    source = """
    __kernel void column_means(__global const float *data, __global float *mean, int samples, int vars) {
        int j = get_global_id(0);
        if (j >= vars) return;
        float sum = 0.0f;
        for (int i = 0; i < samples; i++) sum += data[i * vars + j];
        mean[j] = sum / (float)samples;
    }
    __kernel void covariance(__global const float *data, __global const float *mean, __global float *cov,
                             int samples, int vars) {
        int p = get_global_id(0);
        if (p >= vars) return;
        for (int q = p; q < vars; q++) {
            float sum = 0.0f;
            for (int i = 0; i < samples; i++)
                sum += (data[i * vars + p] - mean[p]) * (data[i * vars + q] - mean[q]);
            cov[p * vars + q] = cov[q * vars + p] = sum / (samples - 1);
        }
    }"""
    samples, n = 1200, 360
    data, mean, out = uniform(samples, n), zeros(n), zeros(n, n)
    launches = [
        ("column_means", (384,), (64,), [data, mean, i32(samples), i32(n)]),
        ("covariance", (384,), (64,), [data, mean, out, i32(samples), i32(n)]),
    ]
    return Case(source, launches, [out])


@suite
def gaussian_elimination() -> Case:
    """Two launches for each pivot, over a fixed range of which ever less is active."""
    source = """
    __kernel void load(__global const float *from, __global float *a) {
        a[get_global_id(0)] = from[get_global_id(0)];
    }
    __kernel void multipliers(__global const float *a, __global float *m, int size, int pivot) {
        int row = get_global_id(0) + pivot + 1;
        if (row < size) m[row] = a[size * row + pivot] / a[size * pivot + pivot];
    }
    __kernel void eliminate(__global float *a, __global const float *m, int size, int pivot) {
        int col = get_global_id(0), row = get_global_id(1);
        if (row < size - 1 - pivot && col < size - pivot)
            a[size * (row + pivot + 1) + col + pivot] -= m[row + pivot + 1] * a[size * pivot + col + pivot];
    }"""
    n = 320
    matrix, a, m = uniform(n, n) + 20 * np.eye(n, dtype=f32), zeros(n, n), zeros(n)
    start = ("load", (n * n,), None, [matrix, a])
    steps: list[Any] = []
    for pivot in range(n - 1):
        steps.append(("multipliers", (n,), None, [a, m, i32(n), i32(pivot)]))
        steps.append(("eliminate", (n, n), (16, 16), [a, m, i32(n), i32(pivot)]))
    return Case(source, [start, *steps], [a])


@suite
def heat_3d_f64() -> Case:
    """A three-dimensional range, with a branch for the boundary."""
    source = """
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    #define IDX(i, j, k) ((i) + nx * ((j) + ny * (k)))
    __kernel void heat(__global const double *restrict u, __global double *restrict next,
                       const double r, const int nx, const int ny, const int nz) {
        const int i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
        if (i >= nx || j >= ny || k >= nz) return;
        if (i == 0 || j == 0 || k == 0 || i == nx - 1 || j == ny - 1 || k == nz - 1) {
            next[IDX(i, j, k)] = u[IDX(i, j, k)];
        } else {
            next[IDX(i, j, k)] = (1.0 - 6.0 * r) * u[IDX(i, j, k)]
                + r * (u[IDX(i - 1, j, k)] + u[IDX(i + 1, j, k)] + u[IDX(i, j - 1, k)]
                     + u[IDX(i, j + 1, k)] + u[IDX(i, j, k - 1)] + u[IDX(i, j, k + 1)]);
        }
    }"""
    n = 100
    a, b = uniform(n, n, n, dtype=f64), zeros(n, n, n, dtype=f64)
    scalars = [f64(0.1), i32(n), i32(n), i32(n)]
    launches = [("heat", (104, 104, 100), (8, 8, 4), [p, q, *scalars]) for p, q in [(a, b), (b, a)] * 3]
    return Case(source, launches, [a], tolerance=1e-12)


@suite
def lattice_boltzmann() -> Case:
    """An array of structs, a struct by value, constant tables and a periodic grid."""
    source = """
    typedef struct { float f[9]; } Cell;
    typedef struct { int nx, ny; float omega; } Params;
    __constant int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    __constant int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    __constant int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    __constant float weight[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9,
                                  1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};
    __kernel void stream_and_collide(__global const Cell *src, __global Cell *dst,
                                     __global const int *solid, Params p) {
        int x = get_global_id(0), y = get_global_id(1);
        Cell in, out;
        for (int q = 0; q < 9; q++) {
            int xs = (x - cx[q] + p.nx) % p.nx, ys = (y - cy[q] + p.ny) % p.ny;
            in.f[q] = src[ys * p.nx + xs].f[q];
        }
        if (solid[y * p.nx + x]) {
            for (int q = 0; q < 9; q++) out.f[q] = in.f[opposite[q]];
        } else {
            float rho = 0, ux = 0, uy = 0;
            for (int q = 0; q < 9; q++) {
                rho += in.f[q];
                ux += cx[q] * in.f[q];
                uy += cy[q] * in.f[q];
            }
            ux /= rho;
            uy /= rho;
            for (int q = 0; q < 9; q++) {
                float cu = 3.f * (cx[q] * ux + cy[q] * uy);
                float equilibrium = weight[q] * rho * (1.f + cu + .5f * cu * cu - 1.5f * (ux * ux + uy * uy));
                out.f[q] = in.f[q] + p.omega * (equilibrium - in.f[q]);
            }
        }
        dst[y * p.nx + x] = out;
    }"""
    w, h = 384, 256
    a, b = uniform(h, w, 9, low=0.1, high=0.12), zeros(h, w, 9)
    solid = np.kron(integers(h // 16, w // 12, high=12) == 0, np.ones((16, 12))).astype(i32)
    parameters = np.array([(w, h, 1.2)], "i4,i4,f4")[0]
    steps = [(a, b), (b, a)] * 4
    launches = [("stream_and_collide", (w, h), (64, 1), [p, q, solid, parameters]) for p, q in steps]
    return Case(source, launches, [a])


@suite
def thermal_halo() -> Case:
    """Overlapping tiles in local memory, which advance several steps while their valid part shrinks."""
    source = """
    #define TILE 16
    #define BETWEEN(v, lo, hi) ((v) >= (lo) && (v) <= (hi))
    __kernel void advance(__global const float *power, __global const float *src, __global float *dst,
                          int cols, int rows, int steps, float coupling, float cooling) {
        __local float now[TILE][TILE], next[TILE][TILE], heat[TILE][TILE];
        int tx = get_local_id(0), ty = get_local_id(1), core = TILE - 2 * steps;
        int x = get_group_id(0) * core - steps + tx, y = get_group_id(1) * core - steps + ty;
        bool on_chip = BETWEEN(x, 0, cols - 1) && BETWEEN(y, 0, rows - 1), valid = false;
        if (on_chip) {
            now[ty][tx] = src[y * cols + x];
            heat[ty][tx] = power[y * cols + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        int west = x > 0 ? tx - 1 : tx, east = x < cols - 1 ? tx + 1 : tx;
        int north = y > 0 ? ty - 1 : ty, south = y < rows - 1 ? ty + 1 : ty;
        for (int s = 1; s <= steps; s++) {
            valid = on_chip && BETWEEN(tx, s, TILE - 1 - s) && BETWEEN(ty, s, TILE - 1 - s);
            if (valid) {
                float t = now[ty][tx];
                float flow = now[north][tx] + now[south][tx] + now[ty][west] + now[ty][east] - 4.0f * t;
                next[ty][tx] = t + heat[ty][tx] + coupling * flow + cooling * (300.0f - t);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (s == steps) break;
            if (valid) now[ty][tx] = next[ty][tx];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (valid) dst[y * cols + x] = next[ty][tx];
    }"""
    n, steps = 700, 2
    power, a, b = uniform(n, n), uniform(n, n, low=300, high=340, seed=1), zeros(n, n)
    size = -(-n // (16 - 2 * steps)) * 16
    scalars = [i32(n), i32(n), i32(steps), f32(0.1), f32(0.02)]
    launches = [("advance", (size, size), (16, 16), [power, p, q, *scalars]) for p, q in [(a, b), (b, a)]]
    return Case(source, launches, [a], tolerance=1e-5)


@suite
def coulomb_cutoff() -> Case:
    """Groups of 8 x 8 x 1 visit the atoms in the bins around their grid points."""
    source = """
    typedef struct { float x, y, z, charge; } Atom;
    __kernel void potential(__global const Atom *atoms, __global const int *first, __global float *grid,
                            int bins, float spacing, float cutoff) {
        int i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
        float x = i * spacing, y = j * spacing, z = k * spacing, cutoff2 = cutoff * cutoff, energy = 0.f;
        int bx = (int)(x / cutoff), by = (int)(y / cutoff), bz = (int)(z / cutoff);
        for (int c = max(bz - 1, 0); c <= min(bz + 1, bins - 1); c++)
            for (int b = max(by - 1, 0); b <= min(by + 1, bins - 1); b++)
                for (int a = max(bx - 1, 0); a <= min(bx + 1, bins - 1); a++) {
                    int bin = (c * bins + b) * bins + a;
                    for (int n = first[bin]; n < first[bin + 1]; n++) {
                        Atom atom = atoms[n];
                        float dx = atom.x - x, dy = atom.y - y, dz = atom.z - z;
                        float r2 = dx * dx + dy * dy + dz * dz;
                        if (r2 < cutoff2) {
                            float s = 1.f - r2 / cutoff2;
                            energy += atom.charge / sqrt(r2 + 0.01f) * s * s;
                        }
                    }
                }
        grid[(k * get_global_size(1) + j) * get_global_size(0) + i] = energy;
    }"""
    n, bins, spacing, cutoff = 48, 4, 0.5, 6.0
    atoms, grid = uniform(700, 4, high=23.9), zeros(n, n, n)
    atoms[:, 3] = uniform(len(atoms), low=-1, seed=1)
    homes = (atoms[:, :3] // cutoff).astype(i32) @ [1, bins, bins * bins]
    first = np.searchsorted(np.sort(homes), np.arange(bins**3 + 1)).astype(i32)
    arguments = [atoms[np.argsort(homes, kind="stable")], first, grid, i32(bins), f32(spacing), f32(cutoff)]
    return Case(source, [("potential", (n, n, n), (8, 8, 1), arguments)], [grid])


@suite
def nonuniform_fourier() -> Case:
    """Sines and cosines over structs in constant memory, built with relaxed math."""
    source = """
    struct Sample { float kx, ky, kz, magnitude; };
    __kernel void accumulate(int count, __constant struct Sample *samples, __global float *x,
                             __global float *y, __global float *z, __global float *re, __global float *im) {
        int voxel = get_group_id(0) * get_local_size(0) + get_local_id(0);
        float px = x[voxel], py = y[voxel], pz = z[voxel], sum_re = 0.0f, sum_im = 0.0f;
        for (int s = 0; s < count; s++) {
            float phase = 6.2831853f * (samples[s].kx * px + samples[s].ky * py + samples[s].kz * pz);
            sum_re += samples[s].magnitude * cos(phase);
            sum_im += samples[s].magnitude * sin(phase);
        }
        re[voxel] = sum_re;
        im[voxel] = sum_im;
    }"""
    n, count = 1 << 15, 640
    samples, real, imaginary = uniform(count, 4, low=-8, high=8), zeros(n), zeros(n)
    positions = [uniform(n, low=-0.5, high=0.5, seed=seed) for seed in (1, 2, 3)]
    launches = [("accumulate", (n,), (256,), [i32(count), samples, *positions, real, imaginary])]
    return Case(source, launches, [real, imaginary], options="-cl-fast-relaxed-math", tolerance=2e-3)


@suite
def binomial_lattice() -> Case:
    """A group of 255 prices one American option, with two barriers for each of its 254 steps."""
    source = """
    __kernel void price(__global const float4 *options, __global float *prices, __local float *value,
                        int steps, float rate) {
        unsigned int node = get_local_id(0);
        float4 option = options[get_group_id(0)];
        float spot = 80.0f + 40.0f * option.x, strike = 80.0f + 40.0f * option.y;
        float dt = (0.25f + 2.0f * option.z) / steps, move = (0.1f + 0.4f * option.w) * sqrt(dt);
        float up = exp(move), down = 1.0f / up, growth = exp(rate * dt);
        float p_up = (growth - down) / (up - down) / growth, p_down = 1.0f / growth - p_up;
        float stock = spot * exp(move * (2.0f * node - steps));
        value[node] = fmax(strike - stock, 0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int level = steps; level > 0; --level) {
            float held = 0.0f;
            if (node < level) held = p_up * value[node + 1] + p_down * value[node];
            barrier(CLK_LOCAL_MEM_FENCE);
            if (node < level) {
                stock *= up;
                value[node] = fmax(held, strike - stock);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (node == 0) prices[get_group_id(0)] = value[0];
    }"""
    n, steps = 256, 254
    options, prices = uniform(n, 4), zeros(n)
    arguments = [options, prices, Local(4 * (steps + 1)), i32(steps), f32(0.03)]
    return Case(source, [("price", (n * (steps + 1),), (steps + 1,), arguments)], [prices], tolerance=2e-3)


@suite
def pendulum_chain_tiny() -> Case:
    """Two thousand launches of 96 work-items."""
    source = """
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    __kernel void kick(__global const double *angle, __global double *speed, double stiffness, double dt) {
        size_t i = get_global_id(0), n = get_global_size(0);
        double left = i > 0 ? angle[i - 1] : angle[i], right = i + 1 < n ? angle[i + 1] : angle[i];
        speed[i] += dt * (stiffness * (left - 2.0 * angle[i] + right) - 9.81 * sin(angle[i]));
    }
    __kernel void drift(__global double *angle, __global const double *speed, double dt) {
        size_t i = get_global_id(0);
        angle[i] += dt * speed[i];
    }"""
    n, dt = 96, f64(1e-3)
    angle, speed = uniform(n, low=-0.5, high=0.5, dtype=f64), zeros(n, dtype=f64)
    step = [("kick", (n,), None, [angle, speed, f64(20), dt]), ("drift", (n,), None, [angle, speed, dt])]
    return Case(source, step * 1000, [angle, speed], tolerance=1e-10)
