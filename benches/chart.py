"""The ratios as an SVG chart: a panel for each section, with bars from 1x on a logarithmic scale.

The bars show a row's first comparison. The ratios of its others stand beside them as numbers.
"""

import math
import statistics
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from section import Results, Row, ratios_of
from table import times

TITLE = "ferrocl against the better peer on each case (right of 1x: ferrocl is ahead)"
PANEL_WIDTH, ROW_HEIGHT, MARGIN = 600, 16, 16
NAMES_WIDTH, BARS_WIDTH, NUMBER_WIDTH = 170, 230, 56
HEADING_HEIGHT, BASELINE = 3 * ROW_HEIGHT, ROW_HEIGHT - 5
AHEAD, BEHIND, GRID, INK = "#2b6cb0", "#dd6b20", "#d9d9d9", "#222222"


@dataclass(frozen=True)
class Scale:
    """From 2**low to 2**high."""

    low: int
    high: int

    def x(self, ratio: float) -> float:
        return round(NAMES_WIDTH + BARS_WIDTH * (math.log2(ratio) - self.low) / (self.high - self.low), 1)

    def ticks(self) -> list[float]:
        step = math.ceil((self.high - self.low) / 7)
        return [2.0**power for power in range(self.low, self.high + 1) if power % step == 0]


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    element = SubElement(parent, tag, {name.replace("_", "-"): str(it) for name, it in attributes.items()})
    element.text = text
    return element


def mean_of(rows: list[Row], title: str) -> str:
    ratios = ratios_of(rows, title).values()
    return times(statistics.geometric_mean(ratios)) if ratios else ""


def colour_of(ratio: float | None) -> str:
    return AHEAD if (ratio or 0) >= 1 else BEHIND


def top_of(index: int) -> int:
    return HEADING_HEIGHT + index * ROW_HEIGHT


def draw_bars(panel: Element, rows: list[Row], scale: Scale) -> None:
    for tick in scale.ticks():
        x, bottom = scale.x(tick), top_of(len(rows))
        add(panel, "text", f"{tick:.4g}x", x=x, y=HEADING_HEIGHT - 8, text_anchor="middle")
        add(panel, "line", x1=x, x2=x, y1=HEADING_HEIGHT - 4, y2=bottom, stroke=INK if tick == 1 else GRID)
    for index, row in enumerate(rows):
        top, ratio = top_of(index), row.first.ratio
        left, right = sorted([scale.x(1), scale.x(ratio or 1)])
        width, height = round(right - left, 1), ROW_HEIGHT - 4
        add(panel, "text", row.name, x=NAMES_WIDTH - 8, y=top + BASELINE, text_anchor="end")
        add(panel, "rect", x=left, y=top + 2, width=width, height=height, fill=colour_of(ratio))
        add(panel, "text", times(ratio) or "wrong or failed", x=right + 4, y=top + BASELINE)


def draw_numbers(column: Element, title: str, rows: list[Row]) -> None:
    add(column, "text", mean_of(rows, title), y=ROW_HEIGHT, font_weight="bold", font_size=13)
    add(column, "text", title, y=HEADING_HEIGHT - 8)
    for index, row in enumerate(rows):
        ratio = row.comparisons[title].ratio
        add(column, "text", times(ratio) or "none", y=top_of(index) + BASELINE, fill=colour_of(ratio))


def draw_panel(panel: Element, heading: str, rows: list[Row], scale: Scale) -> None:
    first, *others = rows[0].comparisons
    if others:
        heading += f", {first}"
    if mean := mean_of(rows, first):
        heading += f": {mean} (geometric mean)"
    add(panel, "text", heading, y=ROW_HEIGHT, font_weight="bold", font_size=13)
    draw_bars(panel, rows, scale)
    for index, title in enumerate(others):
        right = NAMES_WIDTH + BARS_WIDTH + (index + 2) * NUMBER_WIDTH
        draw_numbers(add(panel, "g", transform=f"translate({right} 0)", text_anchor="end"), title, rows)


def draw(results: Results) -> bytes:
    powers = [math.log2(ratio) for rows in results.values() for row in rows if (ratio := row.first.ratio)]
    scale = Scale(math.floor(min([-1, *powers])), math.ceil(max([1, *powers])))
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    add(svg, "title", TITLE)
    # An opaque background keeps the chart legible on dark pages.
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", TITLE, x=MARGIN, y=MARGIN + 10, fill=INK, font_size=15)
    bottoms = [2 * MARGIN, 2 * MARGIN]
    for section, all_rows in results.items():
        rows = [row for row in all_rows if row.first.ratio or row.is_faulty]
        if not rows:
            continue
        rows.sort(key=lambda row: row.first.ratio or 0, reverse=True)
        column = bottoms.index(min(bottoms))
        place = f"translate({MARGIN + column * PANEL_WIDTH} {bottoms[column]})"
        draw_panel(add(svg, "g", transform=place, fill=INK, font_size=11), section.title, rows, scale)
        bottoms[column] += top_of(len(rows)) + MARGIN
    width, height = 2 * (PANEL_WIDTH + MARGIN), max(bottoms)
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    indent(svg)
    return tostring(svg) + b"\n"
