"""Times what runs once: a new process visits a driver with an empty cache, and later ones find that cache.

The cold figure is all the time for which the first process waits for the driver.
The warm figure is the time of the kernels alone, in the best of the later processes.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from case import Outcome
from drivers import Driver
from section import Comparison, Figure, NoFigure

WARM_VISITS = 2


@dataclass(frozen=True)
class Visit:
    # Set-up, builds, transfers and kernels.
    all_seconds: float
    kernel_seconds: float
    outcome: Outcome


# Runs a new process on the driver, with its caches in the folder.
Visitor = Callable[[Driver, Path], Visit | NoFigure]
# Names the drivers whose outcomes count as wrong.
Judge = Callable[[dict[str, Outcome]], set[str]]


def cold_and_warm(driver: Driver, visit: Visitor) -> tuple[Visit | NoFigure, Visit | NoFigure]:
    # A driver's compiler may still be writing when the folder is removed.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        cold = visit(driver, Path(cache))
        if isinstance(cold, NoFigure):
            return cold, cold
        later = []
        for _ in range(WARM_VISITS):
            warm = visit(driver, Path(cache))
            if isinstance(warm, NoFigure):
                return cold, warm
            later.append(warm)
    return cold, min(later, key=lambda it: it.kernel_seconds)


def compare(
    visits: dict[str, Visit | NoFigure], seconds: Callable[[Visit], float], judge: Judge
) -> Comparison:
    wrong = judge({name: it.outcome for name, it in visits.items() if isinstance(it, Visit)})
    figures = {
        name: Figure(seconds(it) * 1e3, name not in wrong) if isinstance(it, Visit) else it
        for name, it in visits.items()
    }
    return Comparison("ms", figures)


def measure(drivers: list[Driver], visit: Visitor, judge: Judge) -> dict[str, Comparison]:
    cold, warm = {}, {}
    for driver in drivers:
        cold[driver.name], warm[driver.name] = cold_and_warm(driver, visit)
    return {
        "cold": compare(cold, lambda it: it.all_seconds, judge),
        "warm": compare(warm, lambda it: it.kernel_seconds, judge),
    }
