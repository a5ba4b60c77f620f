"""A kernel benchmark: source, arrays, and the launches that are timed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

i32 = np.int32
u32 = np.uint32
f32 = np.float32
f64 = np.float64
Array = NDArray[Any]
# The kernel's name, the global size, the local size and the arguments. Arrays become buffers.
Launch = tuple[str, tuple[int, ...], tuple[int, ...] | None, Sequence[object]]


@dataclass
class Local:
    """A `__local` kernel argument of this many bytes."""

    size: int


@dataclass
class Image:
    """A read-only RGBA 2D image over a (height, width, 4) array of bytes."""

    pixels: Array


@dataclass
class Case:
    source: str
    launches: Sequence[Launch]
    outputs: list[Array]
    options: str = ""
    # The largest error allowed, relative to the output's largest magnitude. Integers must be equal.
    tolerance: float = 1e-4
    # The share of elements that may differ, for kernels in which one rounding flips a branch.
    outliers: float = 0.0


@dataclass
class Outcome:
    """What one driver computed for a case, with the case's limits."""

    outputs: list[Array]
    tolerance: float
    outliers: float

    def agrees_with(self, other: "Outcome") -> bool:
        return all(map(self.is_close, self.outputs, other.outputs))

    def is_close(self, a: Array, b: Array) -> bool:
        if a.dtype.kind == "f":
            # With the smaller scale, one huge or infinite element cannot excuse all the others.
            close = np.abs(a - b) <= self.tolerance * min(np.abs(a).max(), np.abs(b).max())
        else:
            close = a == b
        return bool(np.count_nonzero(~close) <= self.outliers * a.size)


def unconfirmed(outcomes: dict[str, Outcome]) -> set[str]:
    """The drivers whose result no other driver shares."""
    doubted = set(outcomes)
    for a, b in combinations(outcomes, 2):
        if doubted & {a, b} and outcomes[a].agrees_with(outcomes[b]):
            doubted -= {a, b}
    return doubted


Maker = TypeVar("Maker", bound=Callable[[], Case])


@dataclass
class Suite:
    """A decorator that collects the functions that make cases."""

    cases: dict[str, Callable[[], Case]] = field(default_factory=dict)

    def __call__(self, make: Maker) -> Maker:
        self.cases[make.__name__] = make
        return make


def uniform(*shape: int, low: float = 0.0, high: float = 1.0, dtype: Any = f32, seed: int = 0) -> Array:
    values: Array = low + (high - low) * np.random.default_rng(seed).random(shape, dtype)
    return values.astype(dtype)


def integers(*shape: int, high: int, dtype: Any = i32, seed: int = 0) -> Array:
    return np.random.default_rng(seed).integers(0, high, shape, dtype)


def zeros(*shape: int, dtype: Any = f32) -> Array:
    return np.zeros(shape, dtype)
