"""The wheel: the driver, registered with the loader that PyOpenCL's wheel brings."""

import re
import shutil
import sys
from pathlib import Path

from .payload import OUTPUT, SUMMARY, VERSION, Payload, run, write, write_fields


def pack(payload: Payload, work: Path) -> None:
    shutil.copytree(payload.programs, work / "ferrocl")
    shutil.copyfile(Path(__file__).with_name("launcher.py"), work / "ferrocl/__init__.py")
    # That loader also reads the folder in which it lies, and `dlopen` puts this folder in for $ORIGIN.
    write(work / "pyopencl/.libs/ferrocl.icd", "$ORIGIN/../../ferrocl/libferrocl.so\n")

    info = work / f"ferrocl-{VERSION}.dist-info"
    metadata = {
        "Metadata-Version": "2.4",
        "Name": "ferrocl",
        "Version": VERSION,
        "Summary": SUMMARY,
        "License-File": "LICENSES.txt",
    }
    write_fields(info / "METADATA", metadata)
    tag = f"py3-none-manylinux_2_{glibc_minor(payload)}_x86_64"
    write_fields(info / "WHEEL", {"Wheel-Version": "1.0", "Root-Is-Purelib": "false", "Tag": tag})
    write(info / "entry_points.txt", "[console_scripts]\nferrocl = ferrocl:main\n")
    (info / "licenses").mkdir()
    shutil.copy(payload.documents / "LICENSES.txt", info / "licenses")
    run(sys.executable, "-m", "wheel", "pack", work, "--dest-dir", OUTPUT)


def glibc_minor(payload: Payload) -> int:
    """Of the oldest glibc 2 that has every symbol that the programs use."""
    versions = run("readelf", "--version-info", *payload.programs.iterdir())
    return max(map(int, re.findall(r"GLIBC_2\.(\d+)", versions)))
