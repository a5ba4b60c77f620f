"""Makes every package from the release build, in target/packages."""

import os
import shutil
import tempfile
from pathlib import Path

from . import debian, tarball, wheel
from .payload import OUTPUT, Payload


def main() -> None:
    os.umask(0o022)
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        payload = Payload.gather(Path(folder, "payload"))
        for kind in debian, tarball, wheel:
            kind.pack(payload, Path(folder, kind.__name__))
    for package in sorted(OUTPUT.iterdir()):
        print(f"{package.stat().st_size / 1e6:5.1f} MB  {package}")


if __name__ == "__main__":
    main()
