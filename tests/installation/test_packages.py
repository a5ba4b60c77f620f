"""What `make package` has made."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from user import KERNEL_RAN, ROOT, User

PACKAGES = ROOT / "target/packages"
MAX_BYTES = 35_000_000
SUDO = [] if os.geteuid() == 0 else ["sudo"]


class Debian:
    """A minimal Debian system, with the packages in the folder where its commands start."""

    def __init__(self, user: User, root: Path) -> None:
        self.user, self.root = user, root

    def types(self, script: str, name: str = "root", status: int = 0) -> str:
        # The namespaces end with the command, and take their /proc and their processes with them.
        isolated = "unshare", "--mount", "--pid", "--fork", "--root", self.root, "--mount-proc"
        login = "/usr/sbin/runuser", "--login", name, "--command", f"set -e; cd /srv; {script}"
        return self.user.run(*SUDO, *isolated, *login, status=status)


@pytest.fixture(scope="module")
def base_system(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    root = tmp_path_factory.mktemp("debian")
    subprocess.run(
        [*SUDO, "debootstrap", "--variant=minbase", "--include=sudo", "bookworm", root], check=True
    )
    yield root
    subprocess.run([*SUDO, "rm", "-r", "--one-file-system", root], check=True)


@pytest.fixture
def debian(base_system: Path, user: User) -> Iterator[Debian]:
    system = Debian(user, user.folder / "root")
    user.run(*SUDO, "cp", "-a", base_system, system.root)
    user.run(*SUDO, "cp", *PACKAGES.iterdir(), system.root / "srv")
    user.run(*SUDO, "chmod", "755", system.root)
    system.types("useradd --create-home guest; apt-get update")
    yield system
    user.run(*SUDO, "rm", "-r", "--one-file-system", system.root)


@pytest.mark.parametrize("pattern", ["*.deb", "*.tar.gz", "*.whl"])
def test_a_package_is_small(pattern: str) -> None:
    (package,) = PACKAGES.glob(pattern)
    assert package.stat().st_size < MAX_BYTES


def test_the_debian_package_needs_no_llvm(debian: Debian) -> None:
    debian.types("sudo apt-get install --yes ./ferrocl_*_amd64.deb")
    assert debian.types("find /usr -iname '*llvm*' -o -iname '*clang*' -o -name ld -o -name 'cc1*'") == ""
    assert KERNEL_RAN in debian.types("ferrocl doctor", "guest")
    assert "LLVM Exceptions" in debian.types("cat /usr/share/doc/ferrocl/copyright")
    debian.types("apt-get purge --yes ferrocl")
    assert debian.types("find /usr /etc -name '*ferrocl*'") == ""


def test_the_tarball_installs_for_all_or_for_one(debian: Debian) -> None:
    debian.types("tar -xf ferrocl-*-x86_64-linux.tar.gz")
    assert "apt-get install ocl-icd-libopencl1" in debian.types("ferrocl-*/ferrocl doctor", status=1)
    debian.types("apt-get install --yes ocl-icd-libopencl1")
    assert "it is not registered" in debian.types("ferrocl-*/ferrocl doctor", status=1)

    refusal = debian.types("ferrocl-*/ferrocl install", "guest", status=1)
    for_all, for_one = (line.strip() for line in refusal.splitlines() if line.startswith("  "))
    last_step = debian.types(f"ferrocl-*/{for_one}", "guest").splitlines()[-1]
    assert KERNEL_RAN in debian.types(f"{last_step}; ~/.local/bin/ferrocl doctor", "guest")

    debian.types(f"{for_all}; rm -r ferrocl-*/ /home/guest/.local")
    assert KERNEL_RAN in debian.types("ferrocl doctor", "guest")
    debian.types("ferrocl uninstall")
    assert debian.types("find /usr /etc -name '*ferrocl*'") == ""


def test_the_wheel_gives_pyopencl_a_device(user: User) -> None:
    user.run("cp", *PACKAGES.glob("*.whl"), ".")
    user.types("python3 -m venv venv && venv/bin/pip install pyopencl ./ferrocl-*.whl && mv venv moved")
    assert "right results" in user.types("moved/bin/python examples/saxpy.py")
    assert KERNEL_RAN in user.types("mv moved venv; venv/bin/ferrocl run -- venv/bin/ferrocl doctor")
    user.types("venv/bin/pip uninstall --yes ferrocl")
    assert "ferrocl" not in user.types("venv/bin/python -c 'import pyopencl'; ls -aR venv/lib")
