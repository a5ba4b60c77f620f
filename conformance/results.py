"""Results on disk: those of a run, the expected ones, and the reasons for those that are no pass."""

import tomllib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from conformance.case import ROOT, Status

EXPECTED = ROOT / "conformance/expected"

Results = dict[str, Status]


def file_of(folder: Path, suite: str) -> Path:
    return folder / f"{suite}.txt"


def read(path: Path) -> Results:
    """Each line is a status and a test's name. A later line about the same test wins."""
    lines = path.read_text().splitlines() if path.exists() else []
    return {name: Status(status) for status, name in (line.split(" ", 1) for line in lines)}


def append(path: Path, results: Results) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(f"{results[name]} {name}\n" for name in sorted(results))


def write(path: Path, results: Results) -> None:
    path.unlink(missing_ok=True)
    append(path, results)


@cache
def reasons() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((ROOT / "conformance/reasons.toml").read_text())


def has_reason(suite: str, name: str) -> bool:
    explained = [tests for suites, tests in reasons().items() if fnmatchcase(suite, suites)]
    return any(
        fnmatchcase(name, pattern) for tests in explained for group in tests.values() for pattern in group
    )


def complaint(suite: str, name: str, got: Status | None, expected: Status | None) -> str | None:
    """What is wrong with one result, if anything."""
    if got != expected:
        return f"{got or 'missing'}, expected {expected or 'no such test'}"
    if got != Status.PASS and not has_reason(suite, name):
        return f"{got}, with no reason in reasons.toml"
    return None
