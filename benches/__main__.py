"""Measures ferrocl beside other OpenCL drivers for the CPU, and writes a table and a chart.

A ratio compares ferrocl with the better peer: above 1, ferrocl is ahead.
"""

import argparse
import sys
from fnmatch import filter as matching
from pathlib import Path

# The real programs and their checks are in the package `conformance`.
sys.path.append(str(Path(__file__).resolve().parent.parent))

import chart
import programs
import table
import waits
import whole
from drivers import OURS, Driver, installed_peers
from section import Section, Setup

import kernels
from conformance.case import ROOT

SECTIONS = [
    kernels.CLASSIC,
    kernels.VARIED,
    kernels.APPLIED,
    kernels.OPTIONAL,
    waits.SECTION,
    programs.THROUGHPUT,
    programs.COLD,
]


def peer(text: str) -> Driver:
    name, library = text.split("=", 1)
    if name == OURS:
        raise argparse.ArgumentTypeError(f"a peer cannot be named {OURS}")
    return Driver(name, Path(library).absolute())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python benches", description=__doc__)
    add, add_rivals = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("names", nargs="*", default=["*"], help="sections, cases, or patterns of them")
    add("--list", action="store_true", help="print the sections and their cases")
    add("--whole", type=Path, metavar="LIST", help="times the programs of this list instead")
    add("--root", type=Path, metavar="FOLDER", help="where the list's folders are, if not beside it")
    add("--driver", type=Path, default=ROOT / "target/release/libferrocl.so", help="the library to measure")
    add_rivals(
        "--alone", action="store_true", help="no peers, so no ratios, no files and no check of kernels"
    )
    add_rivals("--peer", type=peer, action="append", metavar="NAME=LIBRARY", help="replaces the usual peers")
    add("--hot", action="store_true", help="time kernels only in a hot loop, not in new processes too")
    add("--rounds", type=int, default=5, help="turns that each driver gets on a hot kernel or a wait")
    add("--output", type=Path, default=ROOT / "target/bench", help="the folder for the table, chart and logs")
    options = parser.parse_intermixed_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.root and not options.whole:
        parser.error("--root needs --whole")
    return options


def select(sections: list[Section], patterns: list[str]) -> dict[Section, list[str]]:
    chosen: set[str] = set()
    for pattern in patterns:
        found = [
            case for section in sections for case in section.cases if matching([section.name, case], pattern)
        ]
        if not found:
            sys.exit(f"no section or case matches {pattern}; --list shows them")
        chosen.update(found)
    selected = {section: [case for case in section.cases if case in chosen] for section in sections}
    return {section: cases for section, cases in selected.items() if cases}


def main() -> None:
    options = parse_options()
    listing = options.whole
    sections = [whole.section_of(listing, options.root or listing.parent)] if listing else SECTIONS
    selected = select(sections, options.names)
    if options.list:
        for section, cases in selected.items():
            print(f"{section.name}:", *cases)
        return
    peers = [] if options.alone else options.peer or installed_peers()
    drivers = [*peers, Driver(OURS, options.driver.absolute())]
    for driver in drivers:
        if not driver.library.is_file():
            sys.exit(f"there is no driver at {driver.library}")
    output = options.output.absolute()
    output.mkdir(parents=True, exist_ok=True)

    setup = Setup(drivers, options.rounds, output, options.hot)
    results = {section: table.print_section(section, cases, setup) for section, cases in selected.items()}
    if peers:
        (output / "results.md").write_text(table.document(results, drivers), encoding="utf-8")
        (output / "results.svg").write_bytes(chart.draw(results))
        print(f"results.md and results.svg are in {output}")
    if faults := [row.name for rows in results.values() for row in rows if row.is_faulty]:
        sys.exit(f"wrong or failed: {' '.join(faults)}")


main()
