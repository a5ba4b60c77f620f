"""The drivers that are compared, and how to run a program on one."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from conformance.case import ROOT, stop

OURS = "ferrocl"
# The one that builds faster comes first, since a cold run of a later peer can be cut short.
PEER_PACKAGES = {"intel": "intel-opencl-rt", "pocl": "pocl>=7.1"}
KEPT_CACHE = ROOT / "target/bench"
CACHE_VARIABLES = ("FERROCL_CACHE_DIR", "XDG_CACHE_HOME")


@dataclass(frozen=True)
class Driver:
    name: str
    library: Path
    # The command of a checking tool, under which kernels are timed.
    tool: tuple[str, ...] = ()

    def environment(self, cache: Path = KEPT_CACHE) -> dict[str, str]:
        variables = os.environ | dict.fromkeys(CACHE_VARIABLES, str(cache))
        modules = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT)]))
        variables |= {"OCL_ICD_VENDORS": str(self.library), "PYTHONPATH": modules}
        # A peer from conda-forge needs its own C++ library before the program loads the system's.
        for folder in self.library.parents[:2]:
            if (runtime := folder / "libstdc++.so.6").exists():
                return variables | {"LD_PRELOAD": str(runtime)}
        return variables

    def run(
        self,
        command: Sequence[str | Path],
        folder: Path,
        log: Path,
        seconds: float,
        variables: dict[str, str] | None = None,
    ) -> int | None:
        """Runs a program in `folder`, by default with its caches. The exit code, or None if time ran out."""
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=variables or self.environment(folder),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            return process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if process.returncode is None:
                stop(process)

    def version(self) -> str:
        command = ["clinfo", "--raw", "--prop", "CL_DRIVER_VERSION"]
        done = subprocess.run(command, env=self.environment(), capture_output=True, text=True)
        return done.stdout.partition("CL_DRIVER_VERSION")[2].strip()


def compile_c(name: str, folder: Path, *options: str) -> Path:
    """Builds a file of `benches/` against the OpenCL loader, into `folder`."""
    source = Path(__file__).with_name(name)
    built = folder / source.stem
    subprocess.run(["cc", "-O2", "-Wall", "-Wextra", *options, source, "-lOpenCL", "-o", built], check=True)
    return built


def installed_peers() -> list[Driver]:
    """Intel's CPU runtime and PoCL. They come from conda-forge, and are not registered with the loader."""
    home = Path(os.environ.get("OPENCL_PEERS") or Path.home() / ".local/share/opencl-peers")
    peers = []
    for name, package in PEER_PACKAGES.items():
        prefix = home / name
        if not prefix.exists():
            if not shutil.which("micromamba"):
                sys.exit(f"installing {package} needs micromamba; or pass --peer or --alone")
            create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
            subprocess.run([*create, "--channel", "conda-forge", package], check=True)
        registration = next(prefix.glob("etc/OpenCL/vendors/*.icd"), None)
        if registration is None:
            sys.exit(f"there is no driver in {prefix}; remove that folder to install it again")
        peers.append(Driver(name, Path(registration.read_text().strip())))
    return peers
