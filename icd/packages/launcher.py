"""The `ferrocl` command of a Python environment."""

import os
import sys
from pathlib import Path


def main() -> None:
    executable = Path(__file__).with_name("ferrocl")
    os.execv(executable, (executable, *sys.argv[1:]))
