"""The ratios as an SVG chart: a panel for each section, with bars from 1x on a logarithmic scale."""

import math
import statistics
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from section import Results, Row, ratios_of
from table import times

TITLE = "ferrocl against the better peer on each case (right of 1x: ferrocl is ahead)"
PANEL_WIDTH, ROW_HEIGHT, MARGIN = 460, 16, 16
NAMES_WIDTH, BARS_WIDTH = 150, 250
HEADING_HEIGHT = 3 * ROW_HEIGHT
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


def draw_panel(panel: Element, title: str, rows: list[Row], scale: Scale) -> None:
    if ratios := ratios_of(rows):
        title += f": {times(statistics.geometric_mean(ratios.values()))} (geometric mean)"
    add(panel, "text", title, y=ROW_HEIGHT, font_weight="bold", font_size=13)
    for tick in scale.ticks():
        x, bottom = scale.x(tick), HEADING_HEIGHT + len(rows) * ROW_HEIGHT
        add(panel, "text", f"{tick:.4g}x", x=x, y=HEADING_HEIGHT - 8, text_anchor="middle")
        add(panel, "line", x1=x, x2=x, y1=HEADING_HEIGHT - 4, y2=bottom, stroke=INK if tick == 1 else GRID)
    for index, row in enumerate(sorted(rows, key=lambda row: row.ratio or 0, reverse=True)):
        top = HEADING_HEIGHT + index * ROW_HEIGHT
        baseline = top + ROW_HEIGHT - 5
        left, right = sorted([scale.x(1), scale.x(row.ratio or 1)])
        colour = AHEAD if (row.ratio or 0) >= 1 else BEHIND
        add(panel, "text", row.name, x=NAMES_WIDTH - 8, y=baseline, text_anchor="end")
        add(
            panel, "rect", x=left, y=top + 2, width=round(right - left, 1), height=ROW_HEIGHT - 4, fill=colour
        )
        add(panel, "text", times(row.ratio) if row.ratio else "wrong or failed", x=right + 4, y=baseline)


def draw(results: Results) -> bytes:
    powers = [math.log2(ratio) for rows in results.values() for ratio in ratios_of(rows).values()]
    scale = Scale(math.floor(min([-1, *powers])), math.ceil(max([1, *powers])))
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "sans-serif"})
    add(svg, "title", TITLE)
    # An opaque background keeps the chart legible on dark pages.
    add(svg, "rect", width="100%", height="100%", fill="white")
    add(svg, "text", TITLE, x=MARGIN, y=MARGIN + 10, fill=INK, font_size=15)
    bottoms = [2 * MARGIN, 2 * MARGIN]
    for section, all_rows in results.items():
        rows = [row for row in all_rows if row.ratio or row.is_faulty]
        column = bottoms.index(min(bottoms))
        place = f"translate({MARGIN + column * PANEL_WIDTH} {bottoms[column]})"
        draw_panel(add(svg, "g", transform=place, fill=INK, font_size=11), section.title, rows, scale)
        bottoms[column] += HEADING_HEIGHT + len(rows) * ROW_HEIGHT + MARGIN
    width, height = 2 * (PANEL_WIDTH + MARGIN), max(bottoms)
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    indent(svg)
    return tostring(svg) + b"\n"
