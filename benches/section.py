"""A section of the benchmarks, and the figures that it yields."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from drivers import OURS, Driver


@dataclass(frozen=True)
class Figure:
    value: float
    is_right: bool = True


class NoFigure(StrEnum):
    FAILED = "failed"
    # A peer was stopped, because another peer had finished by then.
    SLOWER = "slower"


@dataclass(frozen=True)
class Comparison:
    """What the drivers reach in one measurement."""

    unit: str
    # By the driver's name. A driver to which it does not apply is left out.
    figures: dict[str, Figure | NoFigure]

    @property
    def is_faulty(self) -> bool:
        ours = self.figures.get(OURS)
        return ours is NoFigure.FAILED or (isinstance(ours, Figure) and not ours.is_right)

    @property
    def ratio(self) -> float | None:
        """How many times better ferrocl is than the best peer, even if that peer's result is wrong."""
        values = {name: it.value for name, it in self.figures.items() if isinstance(it, Figure)}
        ours = values.pop(OURS, None)
        if ours is None or self.is_faulty or not values:
            return None
        is_rate = self.unit.endswith("/s")
        return ours / max(values.values()) if is_rate else min(values.values()) / ours


@dataclass(frozen=True)
class Row:
    name: str
    # By the title of the ratio's column. The rows of a section have the same titles, and a row has one unit.
    comparisons: dict[str, Comparison]

    @staticmethod
    def single(name: str, comparison: Comparison) -> "Row":
        return Row(name, {"ratio": comparison})

    @property
    def first(self) -> Comparison:
        return next(iter(self.comparisons.values()))

    @property
    def is_faulty(self) -> bool:
        return any(comparison.is_faulty for comparison in self.comparisons.values())


@dataclass(frozen=True)
class Setup:
    drivers: list[Driver]
    rounds: int
    output: Path
    # Kernels get no cold and no warm figure.
    is_hot_only: bool


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    cases: tuple[str, ...]
    measure: Callable[[list[str], Setup], Iterator[Row]]


Results = dict[Section, list[Row]]


def ratios_of(rows: list[Row], title: str) -> dict[str, float]:
    return {row.name: ratio for row in rows if (ratio := row.comparisons[title].ratio)}
