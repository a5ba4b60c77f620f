"""The figures as Markdown tables, whose columns line up so that they also read well on a terminal."""

import math
import os
import re
import statistics
from itertools import chain
from pathlib import Path

from drivers import Driver
from section import Comparison, Figure, NoFigure, Results, Row, Section, Setup, ratios_of

NAME_WIDTH, CELL_WIDTH = 22, 9
LEGEND = (
    "A ratio compares ferrocl with the better peer: above 1, ferrocl is ahead. "
    "A figure with (!) comes from a run whose result did not pass its check. "
    'A "slower" peer was stopped when it had taken longer than another peer.'
)


def number(value: float) -> str:
    """At least three significant digits, and no exponent."""
    return f"{value:.{max(0, 2 - math.floor(math.log10(value or 1)))}f}"


def times(ratio: float | None) -> str:
    return f"{ratio:.2f}x" if ratio else ""


def cell(figure: Figure | NoFigure | None) -> str:
    if isinstance(figure, Figure):
        return ("" if figure.is_right else "(!) ") + number(figure.value)
    return figure or ""


def columns(name: str, unit: str, groups: list[list[str]]) -> str:
    cells = [unit, *chain.from_iterable(groups)]
    return f"| {name:{NAME_WIDTH}} | " + " | ".join(text.rjust(CELL_WIDTH) for text in cells) + " |"


def heading(row: Row, drivers: list[Driver]) -> str:
    names = [driver.name for driver in drivers]
    if len(drivers) > 1:
        groups = [[*names, title] for title in row.comparisons]
    else:
        groups = [list(row.comparisons) if len(row.comparisons) > 1 else names]
    right = "-" * (CELL_WIDTH - 1) + ":"
    rule = columns("-" * NAME_WIDTH, right, [[right] * len(group) for group in groups])
    return f"{columns('case', 'unit', groups)}\n{rule}"


def cells_of(comparison: Comparison, drivers: list[Driver]) -> list[str]:
    figures = [cell(comparison.figures.get(driver.name)) for driver in drivers]
    return [*figures, times(comparison.ratio)] if len(drivers) > 1 else figures


def line(row: Row, drivers: list[Driver]) -> str:
    return columns(row.name, row.first.unit, [cells_of(it, drivers) for it in row.comparisons.values()])


def summary(rows: list[Row]) -> str:
    sentences = []
    for title in rows[0].comparisons:
        if ratios := ratios_of(rows, title):
            mean, worst = statistics.geometric_mean(ratios.values()), min(ratios, key=ratios.__getitem__)
            which = f", {title}" if len(rows[0].comparisons) > 1 else ""
            sentence = f"Geometric mean of {len(ratios)}{which}: {times(mean)}."
            sentences.append(f"{sentence} Worst: {worst}, {times(ratios[worst])}.")
    if faults := [row.name for row in rows if row.is_faulty]:
        sentences.append(f"Wrong or failed: {', '.join(faults)}.")
    return "\n".join(sentences)


def print_section(section: Section, cases: list[str], setup: Setup) -> list[Row]:
    """Measures the cases, and prints each row as soon as it is known."""
    print(f"### {section.title}\n", flush=True)
    rows: list[Row] = []
    for row in section.measure(cases, setup):
        if not rows:
            print(heading(row, setup.drivers))
        rows.append(row)
        print(line(row, setup.drivers), flush=True)
    sentences = summary(rows)
    print(f"\n{sentences}\n" if sentences else "")
    return rows


def machine(drivers: list[Driver]) -> str:
    models = re.findall(r"(?m)^model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = models[0] if models else os.uname().machine
    versions = ", ".join(f"{driver.name} {driver.version()}" for driver in drivers)
    return f"Measured on {len(os.sched_getaffinity(0))} logical cores of {model}, with {versions}."


def document(results: Results, drivers: list[Driver]) -> str:
    paragraphs = [machine(drivers), LEGEND]
    for section, rows in results.items():
        paragraphs.append(f"### {section.title}")
        paragraphs.append("\n".join([heading(rows[0], drivers), *(line(row, drivers) for row in rows)]))
        paragraphs.append(summary(rows))
    return "\n\n".join(paragraphs) + "\n"
