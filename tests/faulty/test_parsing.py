"""A mistake in reading marks or reports would let `test_check.py` pass for the wrong reason."""

import re

import pytest

from faulty.report import Fault, Kind, parse_reports
from faulty.sample import load_all, parse_marks

WRITE = """\
<source>:5:16: out-of-bounds write in kernel 'scale'
    out[i + 1] = in[i] * factor; // FAULT: out-of-bounds write, argument 'quoted'
               ^
  work-item (63, 0, 0): 4 bytes at offset 256 of argument 'out', which has 256 bytes
  1 time
"""
RACE = """\
<source>:9:14: race on local memory in kernel 'reverse'
    out[l] = tile[255 - l];
             ^
  work-item (128, 0, 0): 4 bytes at offset 508 of variable 'tile'
  work-item (127, 0, 0) wrote them at <source>:8:13
  128 times
"""
BARRIER = """\
<source>:7:1: divergent barrier in kernel 'scale'
barrier(CLK_LOCAL_MEM_FENCE);
^
  1 time
"""


def test_reports_are_sorted_by_kernel() -> None:
    assert parse_reports(f"the program's own text\n{WRITE}\n{RACE}{BARRIER}") == {
        "scale": {Fault(Kind.WRITE, 5, "argument 'out'"), Fault(Kind.BARRIER, 7, None)},
        "reverse": {Fault(Kind.RACE, 9, "variable 'tile'"), Fault(Kind.RACE, 8, "variable 'tile'")},
    }


@pytest.mark.parametrize(
    "text",
    [WRITE.replace("^", ""), WRITE.replace("out-of-bounds", "stray"), RACE.replace(" at <source>:8:13", "")],
    ids=["no caret", "unknown kind", "no other access"],
)
def test_malformed_report_is_refused(text: str) -> None:
    with pytest.raises(ValueError):
        parse_reports(text)


def test_line_with_two_marks() -> None:
    source = "\nf(); // FAULT: divergent barrier // MAYBE: out-of-bounds read, variable 'a'\n"
    assert parse_marks(source, "FAULT") == {Fault(Kind.BARRIER, 2, None)}
    assert parse_marks(source, "MAYBE") == {Fault(Kind.READ, 2, "variable 'a'")}


def test_samples_are_well_formed() -> None:
    samples = load_all()
    assert len({sample.name for sample in samples}) == len(samples)
    assert {fault.kind for sample in samples for fault in sample.required} == set(Kind)
    for sample in samples:
        assert len(sample.allowed) == len(re.findall("FAULT|MAYBE", sample.source)), sample.name
        assert bool(sample.allowed) != (sample.path.parent.name == "correct"), sample.name
