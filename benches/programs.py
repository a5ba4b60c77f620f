"""Real programs, each run once on each driver with empty caches. They check their own results."""

import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from drivers import OURS
from section import Comparison, Figure, NoFigure, Row, Section, Setup

from conformance import results
from conformance.case import Status
from conformance.suites.pyopencl import DEVICE, PYTEST, TESTS

LIMIT_SECONDS = 1800


@dataclass(frozen=True)
class Run:
    exit_code: int
    output: str
    seconds: float


@dataclass(frozen=True)
class Program:
    command: Sequence[str | Path]
    unit: str
    figure: Callable[[Run], Figure | NoFigure]


def script(name: str, *arguments: str, unit: str, scale: float = 1) -> Program:
    """A script of `conformance/programs`, which prints its figure last."""

    def figure(run: Run) -> Figure | NoFigure:
        values = re.findall(r"(?m)^([\d.]+) \S+$", run.output)
        return Figure(float(values[-1]) * scale) if values and run.exit_code == 0 else NoFigure.FAILED

    return Program([sys.executable, "-m", f"conformance.programs.{name}", *arguments], unit, figure)


def pytest_seconds(run: Run) -> Figure | NoFigure:
    """A run that reaches its end has a time. It is right if it fails only where ferrocl is expected to."""
    if run.exit_code not in (0, 1) or not re.search(r"\d+ passed.* in [\d.]+s", run.output):
        return NoFigure.FAILED
    expected = results.read(results.file_of(results.EXPECTED, "pyopencl"))
    failures = re.findall(r"(?m)^(?:FAILED|ERROR) \S*?(\w+\.py::.*?)(?: - .*)?$", run.output)
    is_right = all(expected.get(DEVICE.sub("device", test)) == Status.FAIL for test in failures)
    return Figure(run.seconds, is_right)


PROGRAMS = {
    "clblast_sgemm": script("clblast_blas", unit="GFLOP/s"),
    "opencv_filters": script("opencv_umat", unit="ms"),
    "tinygrad_matmul": script("tinygrad_ops", unit="GFLOP/s"),
    "hashcat_md5": script("hashcat_bench", "0", unit="MH/s", scale=1e-6),
    "hashcat_sha256": script("hashcat_bench", "1400", unit="MH/s", scale=1e-6),
    "hashcat_bcrypt": script("hashcat_bench", "3200", unit="H/s"),
}
COLD_PROGRAMS = {
    "pyopencl_tests": Program([*PYTEST, TESTS], "s", pytest_seconds),
    "darktable_cltest": script("darktable_export", "--build-only", unit="s"),
}


def measure_program(case: str, program: Program, setup: Setup) -> Row:
    figures: dict[str, Figure | NoFigure] = {}
    # These runs take minutes and only the faster peer counts, so the slower one need not finish.
    is_race = case in COLD_PROGRAMS
    to_beat: float | None = None
    for driver in setup.drivers:
        log = setup.output / f"{case}-{driver.name}.log"
        cutoff = to_beat if is_race and driver.name != OURS else None
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            start = time.perf_counter()
            exit_code = driver.run(program.command, Path(folder), log, cutoff or LIMIT_SECONDS)
            seconds = time.perf_counter() - start
        if exit_code is None:
            figure: Figure | NoFigure = NoFigure.SLOWER if cutoff else NoFigure.FAILED
        else:
            figure = program.figure(Run(exit_code, log.read_text(errors="replace"), seconds))
        if isinstance(figure, Figure):
            to_beat = seconds
        elif figure is NoFigure.FAILED:
            print(f"{driver.name} failed; see {log}", file=sys.stderr)
        figures[driver.name] = figure
    return Row.single(case, Comparison(program.unit, figures))


def measure(cases: list[str], setup: Setup) -> Iterator[Row]:
    return (measure_program(case, (PROGRAMS | COLD_PROGRAMS)[case], setup) for case in cases)


THROUGHPUT = Section("programs", "Real programs", tuple(PROGRAMS), measure)
COLD = Section("cold", "Real programs, from empty caches", tuple(COLD_PROGRAMS), measure)
