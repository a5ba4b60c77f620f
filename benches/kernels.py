"""Times kernels and compares their results.

For the hot figure, each driver lives in a process of its own. They take turns, so a drift in the machine's
speed hits all alike. A time is the wall time from the first enqueue to the end of `clFinish`, the best of all
rounds. For the cold and the warm figure, new processes run the case a few times each.
"""

import contextlib
import math
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import suites
import visits
from case import unconfirmed
from drivers import KEPT_CACHE, Driver
from section import Comparison, Figure, NoFigure, Row, Section, Setup
from visits import Judge, Visit

RUNS_OF_A_VISIT = 5
WARM_UP_SECONDS = 0.25
ROUND_SECONDS = 0.03
# Lets the spinning threads of the previous driver go to sleep.
PAUSE_SECONDS = 0.01
LIMIT_SECONDS = 60
EXIT_SECONDS = 2


class Worker:
    """The runner's end of `worker.py`. One that fails or hangs is ended, and answers None from then on."""

    def __init__(self, driver: Driver, cache: Path = KEPT_CACHE) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [*driver.tool, sys.executable, Path(__file__).with_name("worker.py")],
                stdin=theirs.fileno(),
                env=driver.environment(cache) | {"PYOPENCL_NO_CACHE": "1"},
            )

    @property
    def is_running(self) -> bool:
        return not self.connection.closed

    def stop(self) -> None:
        self.connection.close()
        # A checking tool prints its reports only if the worker ends by itself.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_SECONDS)
        self.process.kill()
        self.process.wait()

    def send(self, request: str, argument: object = None) -> None:
        try:
            self.connection.send((request, argument))
        except OSError:
            self.stop()

    def receive(self) -> Any:
        with contextlib.suppress(EOFError, OSError):
            if self.connection.poll(LIMIT_SECONDS):
                return self.connection.recv()
        self.stop()
        return None

    def best_within(self, seconds: float) -> float:
        time.sleep(PAUSE_SECONDS)
        self.send("time", seconds)
        return self.receive() or math.inf


def ask_all(workers: dict[str, Worker], request: str, argument: object = None) -> dict[str, Any]:
    """For work that is not timed, which the drivers can do at once."""
    for worker in workers.values():
        worker.send(request, argument)
    return {name: answer for name, worker in workers.items() if (answer := worker.receive()) is not None}


def visit(case: str, driver: Driver, cache: Path) -> Visit | NoFigure:
    worker = Worker(driver, cache)
    try:
        worker.send("visit", (case, RUNS_OF_A_VISIT))
        return worker.receive() or NoFigure.FAILED
    finally:
        worker.stop()


def measure_hot(case: str, workers: dict[str, Worker], rounds: int, judge: Judge) -> Comparison:
    ask_all(workers, "prepare", case)
    for worker in workers.values():
        worker.best_within(WARM_UP_SECONDS)
    best = dict.fromkeys(workers, math.inf)
    for _ in range(rounds):
        for name, worker in workers.items():
            best[name] = min(best[name], worker.best_within(ROUND_SECONDS))
    doubted = judge(ask_all(workers, "outcome"))
    figures = {
        name: Figure(best[name] * 1e3, name not in doubted) if worker.is_running else NoFigure.FAILED
        for name, worker in workers.items()
    }
    return Comparison("ms", figures)


def measure(cases: list[str], setup: Setup) -> Iterator[Row]:
    judge: Judge = unconfirmed if len(setup.drivers) > 1 else lambda _: set()
    workers: dict[str, Worker] = {}
    try:
        for case in cases:
            for driver in setup.drivers:
                if driver.name not in workers or not workers[driver.name].is_running:
                    workers[driver.name] = Worker(driver)
            hot = measure_hot(case, workers, setup.rounds, judge)
            if setup.is_hot_only:
                yield Row.single(case, hot)
            else:
                yield Row(case, {"hot": hot} | visits.measure(setup.drivers, partial(visit, case), judge))
    finally:
        for worker in workers.values():
            worker.stop()


CLASSIC = Section("classic", "Classic kernels", tuple(suites.CLASSIC), measure)
VARIED = Section("varied", "Varied kernels", tuple(suites.VARIED), measure)
APPLIED = Section("applied", "Applied kernels", tuple(suites.APPLIED), measure)
OPTIONAL = Section("optional", "Optional features", tuple(suites.OPTIONAL), measure)
