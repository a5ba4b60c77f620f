"""PyOpenCL's own tests, from its source package."""

import re
import sys
from xml.etree import ElementTree

from conformance.case import ROOT, Case, Finished, Status, lines_of

TESTS = ROOT / "target/pyopencl/test"
REPORT = "report.xml"
SECONDS = 300
PYTEST = (
    *("env", "PYOPENCL_TEST=0:0", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"),
    *(sys.executable, "-m", "pytest", "--quiet", "-p", "no:cacheprovider", "--rootdir", str(TESTS)),
)
# The device is a parameter of most tests, and its name differs between machines.
DEVICE = re.compile(r"<(context factory for <)?pyopencl\.(Device|Platform) .*>")


def cases() -> list[Case]:
    tests = [line for line in lines_of(*PYTEST, "--collect-only", TESTS) if re.match(r"\w+\.py::", line)]
    return [
        Case(DEVICE.sub("device", test), [*PYTEST, "--junit-xml", REPORT, f"{TESTS}/{test}"], judge, SECONDS)
        for test in tests
    ]


def judge(finished: Finished) -> Status:
    if finished.exit_code != 0:
        return Status.FAIL
    skipped = ElementTree.parse(finished.folder / REPORT).find(".//skipped")
    return Status.PASS if skipped is None else Status.SKIP
