"""Reads the reports that `ferrocl check` prints."""

import re
from dataclasses import dataclass
from enum import StrEnum

OBJECT = r"(?:argument|variable) '\w+'"
HEADING = re.compile(r"(?m)^<source>:(?P<line>\d+):\d+: (?P<kind>.+) in kernel '(?P<kernel>\w+)'\n")
# The quoted line is skipped, because a mark in it names an object too.
BODY = re.compile(r".*\n *\^\n(?P<details>(?: +.*\n?)+)")


class Kind(StrEnum):
    READ = "out-of-bounds read"
    WRITE = "out-of-bounds write"
    READ_ONLY = "write to read-only memory"
    RACE = "race on local memory"
    UNWRITTEN = "read of unwritten local memory"
    BARRIER = "divergent barrier"


@dataclass(frozen=True)
class Fault:
    kind: Kind
    line: int
    # As in "argument 'out'". A barrier has none.
    target: str | None


def parse_reports(text: str) -> dict[str, set[Fault]]:
    """The faults by kernel. A race counts at both its accesses, as the schedule picks the one that leads."""
    faults: dict[str, set[Fault]] = {}
    for heading in HEADING.finditer(text):
        if not (body := BODY.match(text, heading.end())):
            raise ValueError(f"a report lacks its quoted line or its details: {heading[0]}")
        kind, lines = Kind(heading["kind"]), [heading["line"]]
        if kind is Kind.RACE:
            if not (other := re.search(r"<source>:(\d+):\d+", body["details"])):
                raise ValueError(f"a race lacks its other access: {heading[0]}")
            lines.append(other[1])
        target = re.search(OBJECT, body["details"])
        found = {Fault(kind, int(line), target[0] if target else None) for line in lines}
        faults.setdefault(heading["kernel"], set()).update(found)
    return faults
