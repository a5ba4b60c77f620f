"""The licences of ferrocl and of all that is linked into it, read from the copies that the build used."""

import json
import subprocess
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

STATIC_LIBRARIES = {
    "LLVM, Clang and libclc": "llvm-22-dev",
    "libstdc++": "libstdc++-12-dev",
    "libffi": "libffi-dev",
    "zlib": "zlib1g-dev",
    "Zstandard": "libzstd-dev",
}
# Debian's notices refer to these instead of repeating them.
COMMON_LICENCES = "Apache-2.0", "GPL-3"
COMMON_FOLDER = Path("/usr/share/common-licenses")
TARGET = "x86_64-unknown-linux-gnu"


def text(root: Path) -> str:
    """Each distinct notice once, under the names of all that it covers."""
    covered: dict[str, list[str]] = {}
    for name, file in notices(root):
        covered.setdefault(plain_text(file).strip(), []).append(name)
    rule = "=" * 78
    return "\n".join("\n".join([rule, *names, rule, "", notice, ""]) for notice, names in covered.items())


def notices(root: Path) -> Iterator[tuple[str, Path]]:
    for file in sorted(root.glob("LICENSE-*")):
        yield "ferrocl", file
    for name, package in STATIC_LIBRARIES.items():
        yield name, Path("/usr/share/doc", package, "copyright")
    for name in COMMON_LICENCES:
        yield str(COMMON_FOLDER / name), COMMON_FOLDER / name
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], cwd=root, text=True).strip()
    yield "Rust's standard library", Path(sysroot, "share/doc/rust/COPYRIGHT-library.html")
    yield from crate_notices(root)


def crate_notices(root: Path) -> Iterator[tuple[str, Path]]:
    def cargo(arguments: str) -> str:
        return subprocess.check_output(["cargo", *arguments.split(), "--locked"], cwd=root, text=True)

    tree = cargo("tree --workspace --edges normal,no-proc-macro --prefix none")
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    for crate in json.loads(cargo(f"metadata --format-version 1 --filter-platform {TARGET}"))["packages"]:
        name = f"{crate['name']} v{crate['version']}"
        if crate["source"] and name in linked:
            files = Path(crate["manifest_path"]).parent.iterdir()
            found = [file for file in files if file.name.upper().startswith(("LICEN", "COPY", "NOTICE"))]
            # This licence has no line for the holder, so any copy of it serves.
            if not found and "Apache-2.0" in crate["license"]:
                found = [COMMON_FOLDER / "Apache-2.0"]
            if not found:
                sys.exit(f"the crate {name} comes without the text of its licence")
            yield from ((f"{name} ({crate['license']})", file) for file in sorted(found))


def plain_text(file: Path) -> str:
    content = file.read_text(encoding="utf-8")
    if file.suffix != ".html":
        return content
    parts: list[str] = []

    class Text(HTMLParser):
        def handle_data(self, data: str) -> None:
            parts.extend(line.strip() for line in data.splitlines() if line.strip())

    Text().feed(content)
    return "\n".join(parts)
