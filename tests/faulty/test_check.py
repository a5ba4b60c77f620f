"""`ferrocl check` must report what the samples mark, and nothing else."""

import subprocess
from functools import cache

import pytest

from faulty.report import parse_reports
from faulty.run import Run, ferrocl_check, run_samples
from faulty.sample import Sample, load_all

SAMPLES = load_all()


@cache
def run_folder(folder: str) -> Run:
    """A process for each sample would spend most of its time in starting Python."""
    return run_samples(ferrocl_check(), [it for it in SAMPLES if it.path.parent.name == folder])


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda it: f"{it.path.parent.name}/{it.name}")
def test_sample(sample: Sample) -> None:
    run = run_folder(sample.path.parent.name)
    assert sample.name in run.contents, run.errors
    found = parse_reports(run.errors).get(sample.name, set())
    assert not sample.required - found, "not reported"
    assert not found - sample.allowed, "not marked"
    assert bool(found) == bool(sample.allowed)
    assert run.status == (1 if sample.allowed else 0), run.errors
    assert run.contents[sample.name] == {name: it.tolist() for name, it in sample.contents_after.items()}


def test_status_is_the_programs_when_nothing_is_found() -> None:
    assert subprocess.run([*ferrocl_check(), "sh", "-c", "exit 7"]).returncode == 7
