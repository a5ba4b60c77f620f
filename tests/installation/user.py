"""A new user, outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "target/release"
HERE = Path(__file__).parent
KERNEL_RAN = "with the right result"


class User:
    """Works in a folder with a copy of the examples, and has no variable of OpenCL's or ferrocl's set."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        shutil.copytree(ROOT / "examples", folder / "examples")
        unset = "OCL_", "OPENCL_", "FERROCL_", "PYOPENCL_", "MAKE"
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
        self.variables |= {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("CACHE", "DATA")}
        self.variables |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        self.add_to_path(Path(sys.executable).parent)

    def add_to_path(self, folder: Path) -> None:
        self.variables["PATH"] = f"{folder}:{self.variables['PATH']}"

    def run(self, *command: str | Path, status: int = 0) -> str:
        """Returns both outputs of a command that must end with `status`."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def types(self, script: str, *arguments: str | Path, status: int = 0) -> str:
        return self.run("bash", "-e", "-o", "pipefail", "-c", script, "bash", *arguments, status=status)
