"""Compares `ferrocl check` with Oclgrind: which faults they find, and how fast kernels run under them.

A ratio above 1 means that ferrocl is faster. A result is right if both tools compute it.
"""

import argparse
import sys
from functools import partial
from pathlib import Path

# For the packages `conformance` and `faulty`.
sys.path += [str(Path(__file__).resolve().parent.parent / folder) for folder in (".", "tests")]

import suites
import table
from detection import OCLGRIND, judge_ferrocl, judge_oclgrind, score
from drivers import OURS, Driver
from faulty.run import FERROCL, ferrocl_check
from faulty.sample import load_all
from section import Section, Setup

import kernels
from conformance.case import ROOT

SPEED = Section("speed", "Kernels under checks", tuple(suites.SMALL), kernels.measure)
ROUNDS = 2


def compare_detection(ferrocl: Path) -> None:
    samples = load_all()
    print("### Faults found\n")
    print(score("oclgrind", judge_oclgrind, samples), end="\n\n", flush=True)
    print(score(OURS, partial(judge_ferrocl, ferrocl_check(ferrocl)), samples), end="\n\n", flush=True)


def compare_speed(ferrocl: Path) -> None:
    drivers = [
        Driver("oclgrind", Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so"), OCLGRIND),
        Driver(OURS, ferrocl.with_name("libferrocl.so"), ferrocl_check(ferrocl)),
    ]
    setup = Setup(drivers, ROUNDS, ROOT / "target/bench", is_hot_only=True)
    rows = table.print_section(SPEED, list(SPEED.cases), setup)
    if any(row.is_faulty for row in rows):
        sys.exit(1)


def main() -> None:
    parts = {"detection": compare_detection, "speed": compare_speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="the only part to run")
    parser.add_argument("--ferrocl", type=Path, default=FERROCL, help="the command, beside its library")
    options = parser.parse_args()
    if not options.ferrocl.is_file():
        sys.exit(f"there is no command at {options.ferrocl}")
    for name in [options.part] if options.part else parts:
        parts[name](options.ferrocl.absolute())


main()
