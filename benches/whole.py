"""Times unchanged programs from a user's list, from start to end, with `clock.c` preloaded."""

import re
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import visits
from case import Array, Outcome, unconfirmed
from drivers import OURS, Driver, compile_c
from section import NoFigure, Row, Section, Setup
from visits import Visit

LIMIT_SECONDS = 300
# Only the faster peer counts, so a later one is stopped after twice an earlier one's time, and this much.
GRACE_SECONDS = 8
DOUBLE_TOLERANCE = 1e-6
FLOAT_TOLERANCE, FLOAT_NOISE = 1e-2, 1e-5
OUTLIERS = 0.01


@dataclass(frozen=True)
class Program:
    name: str
    folder: Path
    command: list[str]


class Samples(Outcome):
    """Words of unknown types. They may be equal, close as two floats, or close as a double."""

    def is_close(self, a: Array, b: Array) -> bool:
        if a.size != b.size:
            return False
        with np.errstate(all="ignore"):
            floats = np.isclose(a.view(np.float32), b.view(np.float32), self.tolerance, FLOAT_NOISE, True)
            doubles = np.isclose(a.view(np.float64), b.view(np.float64), DOUBLE_TOLERANCE, 0, True)
        close = (a == b) | floats.reshape(-1, 2).all(axis=1) | doubles
        return a.size > 0 and bool(np.count_nonzero(~close) <= self.outliers * a.size)


def read_visit(times: Path, samples: Path) -> Visit:
    seconds = {name: float(spent) for name, spent, _ in map(str.split, times.read_text().splitlines())}
    in_kernels = sum(spent for name, spent in seconds.items() if not name.startswith("("))
    words = np.fromfile(samples, np.uint64) if samples.exists() else np.zeros(0, np.uint64)
    return Visit(sum(seconds.values()), in_kernels, Samples([words], FLOAT_TOLERANCE, OUTLIERS))


@dataclass
class Trial:
    """The runs of one program on all drivers."""

    program: Program
    clock: Path
    output: Path
    # How long the first run of each driver took, from start to exit.
    first_seconds: dict[str, float] = field(default_factory=dict)
    is_checked: bool = True

    def cutoff(self, driver: Driver) -> float | None:
        others = [seconds for name, seconds in self.first_seconds.items() if name != driver.name]
        return 2 * min(others) + GRACE_SECONDS if others and driver.name != OURS else None

    def visit(self, driver: Driver, cache: Path) -> Visit | NoFigure:
        state = "warm" if driver.name in self.first_seconds else "cold"
        stem = f"{self.program.name}-{driver.name}-{state}"
        log, times, samples = self.output / f"{stem}.log", self.output / f"{stem}.times", cache / "samples"
        times.unlink(missing_ok=True)
        samples.unlink(missing_ok=True)
        variables = driver.environment(cache) | {"CLOCK_TIMES": str(times), "CLOCK_SAMPLES": str(samples)}
        variables["LD_PRELOAD"] = f"{variables.get('LD_PRELOAD', '')} {self.clock}"

        cutoff, start = self.cutoff(driver), time.perf_counter()
        try:
            exit_code = driver.run(
                self.program.command, self.program.folder, log, cutoff or LIMIT_SECONDS, variables
            )
        except OSError as error:
            print(f"{self.program.name} cannot start: {error}", file=sys.stderr)
            return NoFigure.FAILED
        if exit_code is None and cutoff:
            return NoFigure.SLOWER
        if exit_code != 0 or not times.exists():
            fault = "launched no kernel" if exit_code == 0 else "failed"
            print(f"{driver.name} {fault}; see {log}", file=sys.stderr)
            return NoFigure.FAILED
        self.first_seconds.setdefault(driver.name, time.perf_counter() - start)
        return read_visit(times, samples)

    def judge(self, outcomes: dict[str, Outcome]) -> set[str]:
        """A program may draw random numbers, so a result is wrong only where other drivers agree."""
        doubted = unconfirmed(outcomes)
        if doubted != set(outcomes):
            return doubted
        self.is_checked = False
        return set()


def measure(programs: dict[str, Program], cases: list[str], setup: Setup) -> Iterator[Row]:
    unchecked = []
    with tempfile.TemporaryDirectory() as folder:
        # A program may load a loader of its own, out of the clock's sight, so the clock brings the system's.
        clock = compile_c("clock.c", Path(folder), "-shared", "-fPIC", "-Wl,--no-as-needed")
        for case in cases:
            trial = Trial(programs[case], clock, setup.output)
            yield Row(case, visits.measure(setup.drivers, trial.visit, trial.judge))
            if not trial.is_checked:
                unchecked.append(case)
    if unchecked and len(setup.drivers) > 1:
        print(f"\nUnchecked, since no two drivers read back the same: {', '.join(unchecked)}.")


def parse(line: str, root: Path) -> Program | None:
    match shlex.split(line, comments=True):
        case []:
            return None
        case [name, folder, *command] if command and re.fullmatch(r"[\w.+-]+", name):
            return Program(name, (root / folder).absolute(), command)
    raise ValueError("expected a name of letters, digits and `_.+-`, a folder and a command")


def section_of(listing: Path, root: Path) -> Section:
    try:
        lines = listing.read_text().splitlines()
    except (OSError, UnicodeError) as error:
        sys.exit(f"cannot read {listing}: {error}")
    programs: dict[str, Program] = {}
    for number, line in enumerate(lines, 1):
        try:
            if program := parse(line, root):
                if program.name in programs:
                    raise ValueError(f"the name {program.name} is taken")
                programs[program.name] = program
        except ValueError as error:
            sys.exit(f"{listing}:{number}: {error}")
    return Section("whole", "Whole programs", tuple(programs), partial(measure, programs))
