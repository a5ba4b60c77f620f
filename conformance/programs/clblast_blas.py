"""CLBlast sdot/sgemv/sgemm through ctypes, against float64 NumPy. Figure: sgemm GFLOP/s."""

import ctypes as ct
from typing import cast

import numpy as np
import pyopencl as cl
import pyopencl.array as cla

from conformance.programs._common import check, require_icd, seconds

ROW_MAJOR, NO_TRANS = ct.c_int(101), ct.c_int(111)
ONE, ZERO = ct.c_float(1), ct.c_float(0)


def main() -> None:
    require_icd()
    device = cl.get_platforms()[0].get_devices()[0]
    print("device:", device.platform.name, "/", device.name)
    context = cl.Context([device])
    queue = cl.CommandQueue(context)
    lib = ct.CDLL("libclblast.so.1")
    rng = np.random.default_rng(1)

    def run(name: str, out: cla.Array, want: np.ndarray, *args: object) -> float:
        native = [
            ct.c_void_p(cast(cl.Buffer, a.data).int_ptr)
            if isinstance(a, cla.Array)
            else ct.c_size_t(a)
            if isinstance(a, int)
            else a
            for a in args
        ]

        def call() -> None:
            status = getattr(lib, name)(*native, ct.byref(ct.c_void_p(queue.int_ptr)), None)
            check(status == 0, f"{name} returned {status}")
            queue.finish()

        first, best = seconds(call), seconds(call, 3)
        error = np.abs(out.get() - want).max() / np.abs(want).max()
        check(error < 1e-4, f"{name} relative error {error}")
        print(f"{name}: first {first:.2f} s, best {best * 1e3:.2f} ms, error {error:.1e}")
        return best

    def random(*shape: int) -> tuple[np.ndarray, cla.Array]:
        host = rng.random(shape, dtype=np.float32)
        return host.astype(np.float64), cla.to_device(queue, host)

    n = 1 << 22
    (x, dx), (y, dy), (_, out) = random(n), random(n), random(1)
    run("CLBlastSdot", out, x @ y, n, out, 0, dx, 0, 1, dy, 0, 1)
    n = 2048
    (a, da), (x, dx), (_, out) = random(n, n), random(n), random(n)
    run("CLBlastSgemv", out, a @ x, ROW_MAJOR, NO_TRANS, n, n, ONE, da, 0, n, dx, 0, 1, ZERO, out, 0, 1)
    n = 1024
    (a, da), (b, db), (_, out) = random(n, n), random(n, n), random(n, n)
    best = run(
        "CLBlastSgemm",
        out,
        a @ b,
        ROW_MAJOR,
        NO_TRANS,
        NO_TRANS,
        n,
        n,
        n,
        ONE,
        da,
        0,
        n,
        db,
        0,
        n,
        ZERO,
        out,
        0,
        n,
    )
    print(f"{2 * n**3 / best / 1e9:.1f} GFLOP/s")


if __name__ == "__main__":
    main()
