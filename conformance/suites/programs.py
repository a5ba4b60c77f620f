"""The scripts in `conformance/programs`."""

import sys

from conformance.case import ROOT, Case, by_exit_code

SECONDS = 900


def cases() -> list[Case]:
    names = [script.stem for script in (ROOT / "conformance/programs").glob("[a-z]*.py")]
    environment = {"PYTHONPATH": str(ROOT)}
    return [
        Case(name, [sys.executable, "-m", f"conformance.programs.{name}"], by_exit_code, SECONDS, environment)
        for name in names
    ]
