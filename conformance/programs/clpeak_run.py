"""clpeak's bandwidth, compute, transfer and latency tests. Figure: the best float GFLOPS."""

import re
import subprocess

from conformance.programs._common import check, require_icd

SECTIONS = [
    "Global memory bandwidth",
    "Single-precision compute",
    "Half-precision compute",
    "Double-precision compute",
    "Integer compute",
    "Transfer bandwidth",
    "Kernel launch latency",
]


def main() -> None:
    require_icd()
    text = subprocess.run(["clpeak"], stdout=subprocess.PIPE, text=True, check=True).stdout
    print(text)
    # clpeak exits with 0 whatever happens.
    check(not re.search(r"skipped|\(-\d+\)", text, re.IGNORECASE), "clpeak skipped a test")
    check(all(section in text for section in SECTIONS), "a section is missing")
    single = text.partition(SECTIONS[1])[2].partition(SECTIONS[2])[0]
    print(max(map(float, re.findall(r": ([\d.]+)", single))), "GFLOPS")


if __name__ == "__main__":
    main()
