"""A file in `samples`: one kernel, named as the file is, with comments that say how to launch and judge it.

    // range: 64 8                          the global size
    // group: 16 4                          the local size, if the driver is not to choose
    // options: -cl-std=CL3.0
    // argument n: int = 64                 one line for each argument, in order
    // argument in: read-only int[64] = i   a buffer, of zeros unless NumPy is given a formula of the index
    // argument part: int[512][256:384]     a sub-buffer; its formulas describe the whole parent
    // argument scratch: local int[16]
    // after part: where(i < 300, 0, 1)     what a buffer must hold in the end

A faulty line ends in marks, such as `// FAULT: out-of-bounds read, argument 'in'`. Both accesses of a race
are marked. `MAYBE` in place of `FAULT` allows a report that depends on the schedule.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faulty.report import OBJECT, Fault, Kind

FOLDER = Path(__file__).with_name("samples")
TYPES = {"char": np.int8, "uchar": np.uint8, "int": np.int32, "uint": np.uint32, "float": np.float32}
ARGUMENT = re.compile(
    r"(?:(?P<qualifier>local|read-only) )?(?P<type>\w+)"
    r"(?:\[(?P<count>\d+)\](?:\[(?P<start>\d+):(?P<end>\d+)\])?)?(?: = (?P<formula>.+))?"
)
MARK = re.compile(rf"// (FAULT|MAYBE): ([^,/]+?)(?:, ({OBJECT}))?(?= //|$)")

Array = NDArray[Any]


@dataclass(frozen=True)
class Argument:
    # A scalar has no dimensions.
    value: Array
    is_local: bool
    is_read_only: bool
    sub_buffer: range | None


@dataclass(frozen=True)
class Sample:
    path: Path
    source: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    options: str
    arguments: dict[str, Argument]
    contents_after: dict[str, Array]
    required: set[Fault]
    # Includes the required ones. A correct kernel has none.
    allowed: set[Fault]

    @property
    def name(self) -> str:
        return self.path.stem


def filled(array: Array, formula: str) -> Array:
    index = np.arange(array.size).reshape(array.shape)
    return np.full_like(array, eval(formula, vars(np) | {"i": index}))


def parse_argument(text: str) -> Argument:
    if not (it := ARGUMENT.fullmatch(text)):
        raise ValueError(f"not an argument: {text}")
    blank = np.empty(int(it["count"]) if it["count"] else (), TYPES[it["type"]])
    return Argument(
        value=filled(blank, it["formula"] or "0"),
        is_local=it["qualifier"] == "local",
        is_read_only=it["qualifier"] == "read-only",
        sub_buffer=range(int(it["start"]), int(it["end"])) if it["start"] else None,
    )


def parse_marks(source: str, *words: str) -> set[Fault]:
    return {
        Fault(Kind(kind), number, target or None)
        for number, line in enumerate(source.splitlines(), 1)
        for word, kind, target in MARK.findall(line)
        if word in words
    }


def load(path: Path) -> Sample:
    source = path.read_text()
    settings = dict(re.findall(r"(?m)^// (range|group|options): (.+)", source))
    arguments = {
        name: parse_argument(text) for name, text in re.findall(r"(?m)^// argument (\w+): (.+)", source)
    }
    return Sample(
        path=path,
        source=source,
        global_size=tuple(map(int, settings["range"].split())),
        local_size=tuple(map(int, settings.get("group", "").split())) or None,
        options=settings.get("options", ""),
        arguments=arguments,
        contents_after={
            name: filled(arguments[name].value, formula)
            for name, formula in re.findall(r"(?m)^// after (\w+): (.+)", source)
        },
        required=parse_marks(source, "FAULT"),
        allowed=parse_marks(source, "FAULT", "MAYBE"),
    )


def load_all() -> list[Sample]:
    return [load(path) for path in sorted(FOLDER.glob("*/*.cl"))]
