"""The figures as Markdown tables, whose columns line up so that they also read well on a terminal."""

import math
import os
import re
import statistics
from pathlib import Path

from drivers import Driver
from section import Figure, NoFigure, Results, Row, Section, Setup, ratios_of

NAME_WIDTH, CELL_WIDTH = 22, 9
LEGEND = (
    "A ratio compares ferrocl with the better peer: above 1, ferrocl is ahead. "
    "A figure with (!) comes from a run whose result did not pass its check. "
    'A "slower" peer was stopped when it had taken longer than another peer.'
)


def number(value: float) -> str:
    """At least three significant digits, and no exponent."""
    return f"{value:.{max(0, 2 - math.floor(math.log10(value or 1)))}f}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}x"


def cell(figure: Figure | NoFigure | None) -> str:
    if isinstance(figure, Figure):
        return ("" if figure.is_right else "(!) ") + number(figure.value)
    return figure or ""


def columns(name: str, unit: str, figures: list[str], ratio: str) -> str:
    cells = [unit, *figures, ratio] if len(figures) > 1 else [unit, *figures]
    return f"| {name:{NAME_WIDTH}} | " + " | ".join(text.rjust(CELL_WIDTH) for text in cells) + " |"


def heading(section: Section, drivers: list[Driver]) -> str:
    titles = columns("case", "unit", [driver.name for driver in drivers], "ratio")
    right = "-" * (CELL_WIDTH - 1) + ":"
    rule = columns("-" * NAME_WIDTH, right, [right] * len(drivers), right)
    return f"### {section.title}\n\n{titles}\n{rule}"


def line(row: Row, drivers: list[Driver]) -> str:
    figures = [cell(row.figures.get(driver.name)) for driver in drivers]
    return columns(row.name, row.unit, figures, times(row.ratio) if row.ratio else "")


def summary(rows: list[Row]) -> str:
    sentences = []
    if ratios := ratios_of(rows):
        mean, worst = statistics.geometric_mean(ratios.values()), min(ratios, key=ratios.__getitem__)
        sentences.append(f"Geometric mean of {len(ratios)}: {times(mean)}.")
        sentences.append(f"Worst: {worst}, {times(ratios[worst])}.")
    if faults := [row.name for row in rows if row.is_faulty]:
        sentences.append(f"Wrong or failed: {', '.join(faults)}.")
    return " ".join(sentences)


def print_section(section: Section, cases: list[str], setup: Setup) -> list[Row]:
    """Measures the cases, and prints each row as soon as it is known."""
    print(heading(section, setup.drivers), flush=True)
    rows = []
    for row in section.measure(cases, setup):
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
        paragraphs.append("\n".join([heading(section, drivers), *(line(row, drivers) for row in rows)]))
        paragraphs.append(summary(rows))
    return "\n\n".join(paragraphs) + "\n"
