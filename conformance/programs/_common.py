"""What the scripts share."""

import os
import sys
import time
from collections.abc import Callable


def require_icd() -> None:
    """Without the variable, the loader may pick another driver that the machine has."""
    check(os.environ.get("OCL_ICD_VENDORS"), "set OCL_ICD_VENDORS to the driver under test")


def check(ok: object, message: str) -> None:
    if not ok:
        sys.exit(f"FAIL: {message}")


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall time of `repeats` calls."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
