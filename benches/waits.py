"""Start-up, builds, launches and memory: medians over new processes of `waits.c`.

A cold process builds kernels that no cache has seen. A warm one is the same program, started again.
"""

import random
import re
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from drivers import Driver, compile_c
from section import Comparison, Figure, NoFigure, Row, Section, Setup

LIMIT_SECONDS = 120
UNITS = {
    "list_devices": "ms",
    "cold_first_result": "ms",
    "cold_next_program": "ms",
    "warm_first_result": "ms",
    "warm_next_program": "ms",
    "launch_and_finish": "µs",
    "queued_launch": "µs",
    "replayed_launch": "µs",
    "small_read": "µs",
    "new_64mib_buffer": "ms",
    "cold_host_peak": "MiB",
    "warm_host_peak": "MiB",
    "cold_compiler_peak": "MiB",
}


def sample(program: Path, driver: Driver, setup: Setup) -> list[tuple[str, float]] | None:
    """The figures of a cold and a warm process, or None if either fails."""
    log, figures = setup.output / f"waits-{driver.name}.log", []
    salt = random.randrange(1 << 23)  # exact as a float
    for state in ("cold", "warm"):
        if driver.run([program, str(salt)], program.parent, log, LIMIT_SECONDS) != 0:
            print(f"{driver.name} failed; see {log}", file=sys.stderr)
            return None
        for name, value in re.findall(r"(?m)^(\w+) ([\d.]+)$", log.read_text(errors="replace")):
            figures.append((name if name in UNITS else f"{state}_{name}", float(value)))
    return figures


def measure(cases: list[str], setup: Setup) -> Iterator[Row]:
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    failed = set()
    with tempfile.TemporaryDirectory() as folder:
        program = compile_c("waits.c", Path(folder))
        for driver in setup.drivers * setup.rounds:
            figures = None if driver.name in failed else sample(program, driver, setup)
            if figures is None:
                failed.add(driver.name)
            for case, value in figures or []:
                samples[case][driver.name].append(value)
    for case in cases:
        medians = {name: Figure(statistics.median(values)) for name, values in samples[case].items()}
        yield Row.single(case, Comparison(UNITS[case], medians | dict.fromkeys(failed, NoFigure.FAILED)))


SECTION = Section("waits", "Waits and memory", tuple(UNITS), measure)
