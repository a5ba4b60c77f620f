"""One test, run in a process of its own under a time limit."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


class Status(StrEnum):
    PASS = "pass"
    SKIP = "skip"
    FAIL = "fail"
    CRASH = "crash"
    TIMEOUT = "timeout"


@dataclass(frozen=True)
class Finished:
    """What a test's process left behind when it exited by itself."""

    exit_code: int
    output: str
    folder: Path


@dataclass(frozen=True)
class Case:
    name: str
    command: Sequence[str | Path]
    judge: Callable[[Finished], Status]
    seconds: float
    environment: dict[str, str] = field(default_factory=dict)

    def run(self, log: Path, patience: float) -> Status:
        """Runs the test in an empty folder, for at most `patience` times its usual limit."""
        log.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder, log.open("wb") as output:
            process = subprocess.Popen(
                self.command,
                cwd=folder,
                env=os.environ | self.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            RUNNING.add(process)
            try:
                exit_code = process.wait(self.seconds * patience)
            except subprocess.TimeoutExpired:
                stop(process)
                return Status.TIMEOUT
            finally:
                RUNNING.discard(process)
            if exit_code < 0:
                return Status.CRASH
            return self.judge(Finished(exit_code, log.read_text(errors="replace"), Path(folder)))


# Tests have sessions of their own, so an interrupt of the runner does not reach them.
RUNNING: set[subprocess.Popen[bytes]] = set()


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends a test and the processes that it started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def by_exit_code(finished: Finished) -> Status:
    return Status.PASS if finished.exit_code == 0 else Status.FAIL


def lines_of(*command: str | Path) -> list[str]:
    """The output of a command that lists tests."""
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
