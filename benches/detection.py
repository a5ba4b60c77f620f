"""Scores checking tools on the samples in `tests/faulty`. Only a report's line counts, not its wording."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum, auto

from faulty.report import parse_reports
from faulty.run import run_samples
from faulty.sample import Sample

OCLGRIND = ("oclgrind", "--data-races")
# Each report of Oclgrind's has one of these indented fields.
OCLGRIND_REPORT = re.compile(r"(?m)^\t(Kernel|Entity|Work-group):")


class Verdict(IntEnum):
    """From best to worst."""

    RIGHT = auto()
    REPORTED_AT_NO_MARKED_LINE = auto()
    MISSED = auto()
    FALSE_ALARM = auto()
    CANNOT_RUN = auto()
    CANNOT_BUILD = auto()


def verdict(sample: Sample, has_reported: bool, lines: set[int]) -> Verdict:
    if not sample.allowed:
        return Verdict.FALSE_ALARM if has_reported else Verdict.RIGHT
    if lines & {fault.line for fault in sample.allowed}:
        return Verdict.RIGHT
    return Verdict.REPORTED_AT_NO_MARKED_LINE if has_reported else Verdict.MISSED


def failure(errors: str) -> Verdict:
    return Verdict.CANNOT_BUILD if "BUILD_PROGRAM_FAILURE" in errors else Verdict.CANNOT_RUN


def judge_ferrocl(tool: Sequence[str], sample: Sample) -> Verdict:
    run = run_samples(tool, [sample])
    if not run.contents:
        return failure(run.errors)
    faults = parse_reports(run.errors).get(sample.name, set())
    return verdict(sample, run.status != 0, {fault.line for fault in faults})


def judge_oclgrind_build(sample: Sample, options: str) -> Verdict:
    run = run_samples([*OCLGRIND, "--uninitialized", "--build-options", options], [sample])
    # A fatal error names a line too, but is about Oclgrind and not about the kernel.
    reports, fatal, _ = run.errors.partition("OCLGRIND FATAL ERROR")
    lines = {int(line) for line in re.findall(r"At line (\d+)", reports)}
    result = verdict(sample, bool(OCLGRIND_REPORT.search(reports)), lines)
    has_found_fault = sample.allowed and result is Verdict.RIGHT
    return failure(run.errors) if (fatal or not run.contents) and not has_found_fault else result


def judge_oclgrind(sample: Sample) -> Verdict:
    """The better of two builds: the optimiser removes some faults, and spares Oclgrind some false alarms."""
    # Oclgrind cannot build OpenCL C 3.0, and 2.0 has all that the samples need.
    standard = "-cl-std=CL2.0" if "-cl-std=CL3.0" in sample.options else ""
    plain = judge_oclgrind_build(sample, f"{standard} -cl-opt-disable")
    return plain if plain is Verdict.RIGHT else min(plain, judge_oclgrind_build(sample, standard))


def score(tool: str, judge: Callable[[Sample], Verdict], samples: list[Sample]) -> str:
    verdicts = {sample.name: judge(sample) for sample in samples}

    def share(is_faulty: bool) -> str:
        chosen = [verdicts[sample.name] for sample in samples if bool(sample.allowed) == is_faulty]
        return f"{chosen.count(Verdict.RIGHT)} of {len(chosen)}"

    lines = [
        f"{tool}: {share(is_faulty=True)} faulty kernels reported at a marked line, "
        f"{share(is_faulty=False)} correct kernels with no report."
    ]
    for wrong in sorted(set(verdicts.values()) - {Verdict.RIGHT}):
        names = [name for name, it in verdicts.items() if it is wrong]
        lines.append(f"- {wrong.name.replace('_', ' ').capitalize()} ({len(names)}): {', '.join(names)}")
    return "\n".join(lines)
