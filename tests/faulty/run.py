"""Runs the launcher under a checking tool."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from faulty.sample import Sample

TESTS = Path(__file__).resolve().parent.parent
FERROCL = TESTS.parent / "target/release/ferrocl"
LIMIT_SECONDS = 120


@dataclass(frozen=True)
class Run:
    status: int
    errors: str
    # By sample, then by argument. A sample that did not finish is left out.
    contents: dict[str, dict[str, list[float]]]


def ferrocl_check(ferrocl: Path = FERROCL) -> tuple[str, ...]:
    return str(ferrocl), "check", "--"


def run_samples(tool: Sequence[str], samples: Sequence[Sample]) -> Run:
    with tempfile.TemporaryDirectory() as cache:
        done = subprocess.run(
            [*tool, sys.executable, "-m", "faulty", *(sample.path for sample in samples)],
            cwd=TESTS,
            env=os.environ | {"PYOPENCL_NO_CACHE": "1", "FERROCL_CACHE_DIR": cache},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=LIMIT_SECONDS,
        )
    return Run(done.returncode, done.stderr, dict(map(json.loads, done.stdout.splitlines())))
