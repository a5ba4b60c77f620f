"""The Debian package: what `ferrocl install` writes, with shell completions and the manual."""

import shutil
from pathlib import Path

from .payload import OUTPUT, SUMMARY, VERSION, Payload, run, write, write_fields

COMPLETIONS = {
    "bash": "bash-completion/completions/ferrocl",
    "fish": "fish/vendor_completions.d/ferrocl.fish",
    "zsh": "zsh/vendor-completions/_ferrocl",
}
DETAILS = "It runs unchanged OpenCL programs on machines without a GPU, and needs no LLVM."


def pack(payload: Payload, work: Path) -> None:
    root, ferrocl = work / "debian/ferrocl", payload.programs / "ferrocl"
    run(ferrocl, "install", "--destdir", root, "--prefix", "/usr")
    for shell, file in COMPLETIONS.items():
        write(root / "usr/share" / file, run(ferrocl, "completions", shell))
    documents = root / "usr/share/doc/ferrocl"
    shutil.copytree(payload.documents, documents)
    (documents / "LICENSES.txt").rename(documents / "copyright")

    fields = {
        "Package": "ferrocl",
        "Version": VERSION,
        "Architecture": "amd64",
        "Section": "libs",
        "Priority": "optional",
        "Maintainer": "The ferrocl project",
        "Installed-Size": run("du", "--summarize", "--block-size=1K", root).split()[0],
        "Depends": f"{shared_libraries(root, work)}, ocl-icd-libopencl1 | libopencl1",
        "Provides": "opencl-icd",
        "Description": f"{SUMMARY}\n {DETAILS}",
    }
    write_fields(root / "DEBIAN/control", fields)
    write(root / "DEBIAN/conffiles", "/etc/OpenCL/vendors/ferrocl.icd\n")
    run("dpkg-deb", "--build", "--root-owner-group", "-Zxz", root, OUTPUT)


def shared_libraries(root: Path, work: Path) -> str:
    # The tool insists on the layout of a source package, though it needs nothing from it.
    (root / "DEBIAN").mkdir()
    write(work / "debian/control", "")
    answer = run("dpkg-shlibdeps", "-O", *root.glob("usr/lib/ferrocl/*/*"), folder=work)
    return answer.strip().removeprefix("shlibs:Depends=")
