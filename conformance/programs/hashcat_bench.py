"""hashcat's own self-test and benchmark. Arguments: modes. Figure: H/s of the last mode."""

import os
import subprocess
import sys
import time

from conformance.programs._common import check, require_icd


def main(modes: list[str]) -> None:
    require_icd()
    rate = 0.0
    for mode in modes:
        began = time.perf_counter()
        done = subprocess.run(
            [
                "hashcat",
                "-b",
                "-m",
                mode,
                "-D",
                "1",
                "--machine-readable",
                "--quiet",
                f"--session=bench{os.getpid()}",
            ],
            capture_output=True,
            text=True,
        )
        text = done.stdout + done.stderr
        rows = [line.split(":") for line in text.splitlines() if line.startswith(f"1:{mode}:")]
        check(
            done.returncode == 0 and rows and "self-test failed" not in text,
            f"mode {mode}, rc {done.returncode}: {text[-700:]}",
        )
        rate = float(rows[0][-1])
        print(f"mode {mode}: {rate:.4g} H/s, {time.perf_counter() - began:.1f} s", flush=True)
    print(f"{rate:.0f} H/s")


if __name__ == "__main__":
    main(sys.argv[1:] or ["3200", "1700", "1400", "100", "0"])
