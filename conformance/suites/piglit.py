"""piglit's `cl` profile, as Debian installs it."""

import json
import re
import shlex

from conformance.case import Case, Finished, Status, lines_of

SECONDS = 120
# piglit prints its programs' paths relative to this folder.
BASE = "/usr/bin/"


def cases() -> list[Case]:
    rows = (
        line.split("\t") for line in lines_of("piglit", "print-cmd", "cl", "--format", "{name}\t{command}")
    )
    return [Case(name, shlex.split(BASE + command), judge, SECONDS) for name, command in rows]


def judge(finished: Finished) -> Status:
    reports = [
        json.loads(text) for text in re.findall(r'^PIGLIT: (\{"result".*)$', finished.output, re.MULTILINE)
    ]
    if finished.exit_code != 0 or not reports:
        return Status.FAIL
    return {"pass": Status.PASS, "skip": Status.SKIP}.get(reports[-1]["result"], Status.FAIL)
