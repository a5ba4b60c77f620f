"""OpenCV UMat against Mat, 1080p. Figure: summed best times in ms.

OpenCV falls back silently per call, so each operation must leave a new program in a
fresh binary cache (the operations use distinct programs); build or launch errors raise.
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from conformance.programs._common import check, require_icd, seconds


def main(cache: Path) -> None:
    require_icd()
    os.environ.update(
        OPENCV_OPENCL_DEVICE=":CPU:0", OPENCV_OPENCL_CACHE_DIR=str(cache), OPENCV_OPENCL_RAISE_ERROR="1"
    )
    import cv2

    check(cv2.ocl.useOpenCL(), "OpenCV is not using OpenCL")
    device = cv2.ocl.Device.getDefault()
    print("device:", device.vendorName(), "/", device.name())
    noise = np.random.default_rng(1).integers(0, 256, (135, 240, 3), dtype=np.uint8)
    colour = cv2.resize(noise, (1920, 1080), interpolation=cv2.INTER_CUBIC)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    real = grey[:1024, :1024].astype(np.float32) / 255
    turn = cv2.getRotationMatrix2D((960, 540), 10, 1)
    # name: (input, operation, tolerance); at most 0.5 % of the pixels may exceed it
    cases: dict[str, tuple[np.ndarray, Callable[[Any], Any], float]] = {
        "cvtColor": (colour, lambda m: cv2.cvtColor(m, cv2.COLOR_BGR2HSV), 1),
        "GaussianBlur": (grey, lambda m: cv2.GaussianBlur(m, (7, 7), 1.5), 2),
        "resize": (colour, lambda m: cv2.resize(m, (1280, 720)), 1),
        "warpAffine": (grey, lambda m: cv2.warpAffine(m, turn, (1920, 1080)), 2),
        "medianBlur": (grey, lambda m: cv2.medianBlur(m, 5), 0),
        "erode": (grey, lambda m: cv2.erode(m, np.ones((5, 5), np.uint8)), 0),
        "bilateral": (grey, lambda m: cv2.bilateralFilter(m, 7, 40, 3), 1),
        "equalizeHist": (grey, cv2.equalizeHist, 1),
        "Canny": (grey, lambda m: cv2.Canny(m, 60, 150), 0),
        "integral": (grey, cv2.integral, 0),
        "dft": (real, lambda m: cv2.dft(m, flags=cv2.DFT_COMPLEX_OUTPUT), 0.05),
    }

    def measure(name: str, image: np.ndarray, operation: Callable[[Any], Any], tolerance: float) -> float:
        want, source = operation(image), cv2.UMat(image)
        before = set(cache.rglob("*.bin"))
        first = seconds(lambda: operation(source).get())
        check(set(cache.rglob("*.bin")) - before, f"{name} fell back to OpenCV's own code")
        best, native = seconds(lambda: operation(source).get(), 3), seconds(lambda: operation(image), 3)
        wrong = np.mean(~(np.abs(operation(source).get().astype(np.float64) - want) <= tolerance))
        check(wrong <= 0.005, f"{name} has {wrong:.2%} of its pixels wrong")
        print(f"{name}: first {first:.2f} s, {best * 1e3:.1f} ms (Mat {native * 1e3:.1f})")
        return best

    total = sum(measure(name, *case) for name, case in cases.items())
    print(f"{total * 1e3:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
