"""FFmpeg's OpenCL filters against their software twins. Figure: filters that agree."""

import subprocess
import time

import numpy as np

from conformance.programs._common import check, require_icd

# OpenCL filter, software filter, minimum PSNR in dB (the twins differ at borders and in rounding)
CASES = [
    ("transpose_opencl=dir=1", "transpose=dir=1", 99),
    ("erosion_opencl", "erosion", 40),
    ("dilation_opencl", "dilation", 40),
    ("avgblur_opencl=3", "avgblur=3", 35),
    ("unsharp_opencl", "unsharp", 35),
    ("sobel_opencl", "sobel", 25),
    ("nlmeans_opencl=s=10:p=3:r=5", "nlmeans=s=10:p=3:r=5", 35),
]


def render(graph: str, *options: str) -> np.ndarray:
    done = subprocess.run(
        [
            "ffmpeg",
            "-nostdin",
            "-v",
            "error",
            *options,
            "-f",
            "lavfi",
            "-i",
            "testsrc2=s=640x360",
            "-frames:v",
            "5",
            "-vf",
            f"format=yuv420p,{graph},format=yuv420p",
            "-f",
            "rawvideo",
            "-",
        ],
        capture_output=True,
    )
    if done.returncode:
        print(f"  rc {done.returncode}:", done.stderr.decode()[:300].strip())
    return np.frombuffer(done.stdout, np.uint8).astype(np.float64)


def main() -> None:
    require_icd()
    passed = 0
    for opencl, software, floor in CASES:
        want, began = render(software), time.perf_counter()
        got = render(
            f"hwupload,{opencl},hwdownload", "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl"
        )
        psnr = 0.0
        if got.size == want.size > 0:
            psnr = 10 * np.log10(255**2 / max(np.mean((got - want) ** 2), 1e-9))
        passed += psnr >= floor
        print(f"{opencl}: {psnr:.1f} dB, {time.perf_counter() - began:.1f} s")
    check(passed == len(CASES), f"{passed}/{len(CASES)} filters")
    print(f"{passed}/{len(CASES)} filters")


if __name__ == "__main__":
    main()
