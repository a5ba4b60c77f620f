"""tinygrad's CL backend against NumPy. Figure: matmul GFLOP/s."""

import os

import numpy as np

from conformance.programs._common import check, require_icd, seconds


def main() -> None:
    require_icd()
    os.environ.update(DEV="CL", CACHELEVEL="0")
    from tinygrad import Device, Tensor

    check(Device.DEFAULT == "CL", f"default device is {Device.DEFAULT}")
    print("device:", Device["CL"].device_name)
    rng = np.random.default_rng(1)

    def close(name: str, got: Tensor, want: np.ndarray) -> None:
        error = np.abs(got.numpy() - want).max() / np.abs(want).max()
        check(got.device == "CL" and error < 1e-4, f"{name} relative error {error}")

    a, b = rng.standard_normal((2, 512, 512), dtype=np.float32)
    ta, tb = Tensor(a).realize(), Tensor(b).realize()
    close("matmul", ta @ tb, a @ b)
    close("softmax", ta.softmax(), np.exp(a) / np.exp(a).sum(1, keepdims=True))
    close("sum", ta.abs().sum(), np.abs(a).sum())
    close("cumsum", ta.cumsum(1), a.cumsum(1))
    close("argmax", ta.argmax(1), a.argmax(1))
    x = rng.standard_normal((4, 8, 34, 34), dtype=np.float32)
    w = rng.standard_normal((16, 8, 3, 3), dtype=np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 3), (2, 3))
    close("conv2d", Tensor(x).conv2d(Tensor(w)), np.einsum("nchwij,ocij->nohw", windows, w))
    close("gradient", (ta @ tb).square().sum().gradient(tb)[0], 2 * a.T @ (a @ b))
    best = seconds(lambda: (ta @ tb).numpy(), 5)
    print(f"{2 * 512**3 / best / 1e9:.1f} GFLOP/s")


if __name__ == "__main__":
    main()
