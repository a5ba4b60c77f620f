"""darktable 4.2: enable the CPU device, export an image with and without OpenCL.

Figure: seconds of pixel pipeline. Builds all of darktable's programs first (slow when cold).
With --build-only it stops there, and the figure is the seconds that darktable-cltest took.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from conformance.programs._common import check, require_icd


def run(*command: object) -> str:
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True)
    return done.stdout + done.stderr


def build(work: Path) -> float:
    """Enables the device and builds darktable's programs on it. Returns the seconds of the build."""
    core = ("--configdir", work / "conf")  # binaries are cached under $XDG_CACHE_HOME
    run("darktable-cltest", *core)  # records the device as disabled: field 8 of its key
    rc = work / "conf/darktablerc"
    rc.write_text(re.sub(r"(?m)^(cldevice_v4_\w+=(?:\S+ ){7})1 ", r"\g<1>0 ", rc.read_text()))
    began = time.perf_counter()
    log = run("darktable-cltest", *core)
    check("opencl is AVAILABLE" in log, log[-1500:])
    print(*re.findall(r"PLATFORM NAME.*", log))
    return time.perf_counter() - began


def main(work: Path) -> None:
    require_icd()
    print(f"{build(work):.1f} s", flush=True)
    if "--build-only" in sys.argv:
        return
    core, rc = ("--configdir", work / "conf"), work / "conf/darktablerc"
    if "opencl=true" not in rc.read_text().lower().splitlines():
        print("darktable's own benchmark turned OpenCL off; turning it back on")
        rc.write_text(re.sub(r"(?m)^opencl=.*", "opencl=true", rc.read_text()))
    noise = np.random.default_rng(1).integers(0, 256, (100, 150, 3), dtype=np.uint8)
    cv2.imwrite(str(work / "in.png"), cv2.resize(noise, (1500, 1000), interpolation=cv2.INTER_CUBIC))

    def export(name: str, *options: str) -> tuple[np.ndarray, str]:
        text = run(
            "darktable-cli",
            work / "in.png",
            work / name,
            "--width",
            1000,
            "--hq",
            "true",
            "--core",
            *core,
            "-d",
            "perf",
            "-d",
            "opencl",
            *options,
        )
        return cv2.imread(str(work / name)).astype(int), text

    (want, _), (got, log) = export("cpu.png", "--disable-opencl"), export("cl.png")
    modules = re.findall(r"processed `([^']+)' on GPU", log)
    check(modules and "falling back to cpu" not in log.lower(), f"fell back: {log[-1500:]}")
    error = np.abs(got - want).mean()
    check(error < 1, f"mean difference {error}")
    print("on the device:", modules, f"mean difference {error:.3f}/255")
    print(re.findall(r"pixel pipeline processing took ([\d.]+)", log)[-1], "s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
