"""Runs tests on the driver, each in its own process, and compares them with the expected results."""

import argparse
import os
import re
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from conformance import results
from conformance.case import ROOT, RUNNING, Case, Status, stop
from conformance.results import EXPECTED, Results, file_of
from conformance.suites import cts, piglit, programs, pyopencl


@dataclass
class Options:
    suites: list[str]
    tests: list[str] | None
    sample: int
    cts: Path | None
    driver: Path
    output: Path
    jobs: int
    patience: float
    resume: bool
    update: bool

    def selects(self, name: str) -> bool:
        named = any(fnmatchcase(name, pattern) for pattern in self.tests or ["*"])
        return named and zlib.crc32(name.encode()) % self.sample == 0


def parse_options() -> Options:
    parser = argparse.ArgumentParser(prog="python -m conformance", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", default=["*"], help="piglit, pyopencl, programs, cts/NAME, or patterns of them")
    add("--tests", nargs="+", metavar="PATTERN", help="run only the tests with these names")
    add("--sample", type=int, default=1, metavar="N", help="run about one test in N, always the same ones")
    add("--cts", type=Path, metavar="FOLDER", help="where the Khronos CTS is built")
    add("--driver", type=Path, default=ROOT / "target/release/libferrocl.so", help="the library to test")
    add("--output", type=Path, default=ROOT / "target/conformance", help="the folder for results and logs")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="tests that run at once")
    add("--patience", type=float, default=1, metavar="FACTOR", help="multiplies every time limit")
    add("--resume", action="store_true", help="keep the last run's results that need no second look")
    add("--update", action="store_true", help="make these results the expected ones")
    return Options(**vars(parser.parse_args()))


def select_suites(options: Options) -> dict[str, Callable[[], list[Case]]]:
    known: dict[str, Callable[[], list[Case]]] = {
        "piglit": piglit.cases,
        "pyopencl": pyopencl.cases,
        "programs": programs.cases,
    }
    if options.cts:
        known |= {f"cts/{suite}": partial(cts.cases, options.cts, suite) for suite in cts.SUITES}
    selected: dict[str, Callable[[], list[Case]]] = {}
    for pattern in options.suites:
        matches = {suite: cases for suite, cases in known.items() if fnmatchcase(suite, pattern)}
        if not matches:
            sys.exit(f"no suite matches {pattern} (the CTS needs --cts); there are: {', '.join(known)}")
        selected |= matches
    return selected


def run_suite(suite: str, cases: list[Case], expected: Results, options: Options) -> Results:
    """Each result is written down as it arrives, so that an interrupted run can be resumed."""
    path = file_of(options.output, suite)
    earlier = results.read(path) if options.resume else {}
    names = {case.name for case in cases}
    settled = {
        name: status
        for name, status in earlier.items()
        if name not in names or status in (Status.PASS, expected.get(name, Status.SKIP))
    }
    results.write(path, settled)

    def run(case: Case) -> Status:
        log = options.output / suite / (re.sub(r"[^\w.@-]+", "_", case.name) + ".log")
        return case.run(log, options.patience)

    pool = ThreadPoolExecutor(options.jobs)
    try:
        pending = {pool.submit(run, case): case.name for case in cases if case.name not in settled}
        for done in as_completed(pending):
            results.append(path, {pending[done]: done.result()})
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in list(RUNNING):
            stop(process)
    return {name: status for name, status in results.read(path).items() if name in names}


def check_suite(suite: str, cases: list[Case], options: Options) -> Counter[str]:
    """Runs a suite, prints what is wrong, and counts the results."""
    recorded = results.read(file_of(EXPECTED, suite))
    expected = {name: status for name, status in recorded.items() if options.selects(name)}
    got = run_suite(suite, [case for case in cases if options.selects(case.name)], expected, options)
    if options.update:
        others = {name: status for name, status in recorded.items() if name not in expected}
        results.write(file_of(EXPECTED, suite), others | got)
        expected = got
    counts = Counter[str](got.values())
    for name in sorted(got | expected):
        if complaint := results.complaint(suite, name, got.get(name), expected.get(name)):
            print(f"{suite}: {name}: {complaint}", flush=True)
            counts["unexpected"] += 1
    return counts


def print_table(rows: dict[str, Counter[str]]) -> None:
    columns = [*Status, "unexpected"]
    width = max(map(len, rows))
    print("|", " | ".join(["suite".ljust(width), *columns]), "|")
    print("|", " | ".join(["-" * width, *("-" * (len(column) - 1) + ":" for column in columns)]), "|")
    for suite, counts in rows.items():
        cells = (str(counts[column]).rjust(len(column)) for column in columns)
        print("|", " | ".join([suite.ljust(width), *cells]), "|")


def main() -> None:
    options = parse_options()
    if not options.driver.is_file():
        sys.exit(f"there is no driver at {options.driver}")
    # A new cache keeps an earlier build's work, in the driver or in a program, from passing a test.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ.update(
            OCL_ICD_VENDORS=str(options.driver.resolve()),
            FERROCL_CACHE_DIR=cache,
            XDG_CACHE_HOME=cache,
            FERROCL_LOG="1",
        )
        rows = {
            suite: check_suite(suite, cases(), options) for suite, cases in select_suites(options).items()
        }
    total = sum(rows.values(), Counter[str]())
    print_table(rows | {"total": total})
    if not total:
        sys.exit("no test was selected")
    if total["unexpected"]:
        sys.exit(f"{total['unexpected']} unexpected results; the logs are in {options.output}")


main()
