"""The tarball: one folder that works wherever it is unpacked."""

import shutil
from pathlib import Path

from .payload import OUTPUT, VERSION, Payload, run


def pack(payload: Payload, work: Path) -> None:
    name = f"ferrocl-{VERSION}"
    for part in payload.programs, payload.documents:
        shutil.copytree(part, work / name, dirs_exist_ok=True)
    archive = OUTPUT / f"{name}-x86_64-linux.tar.gz"
    run("tar", "--create", "--gzip", "--owner=0", "--group=0", "--file", archive, name, folder=work)
