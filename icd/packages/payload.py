"""What every package holds."""

import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path

from . import licences

ROOT = Path(__file__).resolve().parents[2]
OUTPUT = ROOT / "target/packages"
MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text())
VERSION: str = MANIFEST["workspace"]["package"]["version"]
SUMMARY: str = MANIFEST["package"]["description"]


@dataclass(frozen=True)
class Payload:
    programs: Path
    """A folder with the driver and the executable."""
    documents: Path
    """A folder with the manual and its examples, and LICENSES.txt."""

    @classmethod
    def gather(cls, folder: Path) -> "Payload":
        programs, documents = folder / "programs", folder / "documents"
        programs.mkdir(parents=True)
        for name in "ferrocl", "libferrocl.so":
            run("strip", ROOT / "target/release" / name, "-o", programs / name)
        for name in "docs", "examples":
            shutil.copytree(ROOT / name, documents / name, copy_function=shutil.copyfile)
        for name in "README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE":
            shutil.copyfile(ROOT / name, documents / name)
        write(documents / "LICENSES.txt", licences.text(ROOT))
        return cls(programs, documents)


def run(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def write_fields(file: Path, fields: dict[str, str]) -> None:
    """The form of both dpkg's and pip's metadata."""
    write(file, "".join(f"{name}: {value}\n" for name, value in fields.items()))
