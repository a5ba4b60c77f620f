"""The benchmarks' runner, with ferrocl as its own peers. No test looks at how long something took."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DRIVER = ROOT / "target/release/libferrocl.so"
# It asks for a GPU. Its argument is an expression for the value that the kernel stores.
PROGRAM = """
import os, sys, numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.GPU))
queue, values = cl.CommandQueue(context), numpy.zeros(64, numpy.float32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
source = "kernel void store(global float *x, float value) { x[get_global_id(0)] = value; }"
driver = os.path.basename(os.environ["OCL_ICD_VENDORS"])
cl.Program(context, source).build().store(queue, values.shape, None, buffer, numpy.float32(eval(sys.argv[1])))
cl.enqueue_copy(queue, values, buffer)
"""


def bench(folder: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, ROOT / "benches", "--output", folder, *arguments]
    variables = os.environ | {"PYOPENCL_NO_CACHE": "1"}
    return subprocess.run(list(map(str, command)), env=variables, capture_output=True, text=True)


def bench_list(folder: Path, text: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    (folder / "list").write_text(text)
    return bench(folder, "--whole", folder / "list", *arguments)


def bench_program(folder: Path, value: str, peers: list[str]) -> subprocess.CompletedProcess[str]:
    (folder / "store.py").write_text(PROGRAM)
    for peer in peers:
        (folder / f"{peer}.icd").write_text(f"{DRIVER}\n")
    line = shlex.join(["store", ".", sys.executable, "store.py", value])
    return bench_list(
        folder, f"# A comment.\n\n{line}\n", *(f"--peer={it}={folder / it}.icd" for it in peers)
    )


def cells(output: str, name: str) -> list[str]:
    line = next(line for line in output.splitlines() if line.startswith(f"| {name} "))
    return [cell.strip() for cell in line.split("|")[3:-1]]


def test_a_kernel_has_a_hot_a_cold_and_a_warm_ratio(tmp_path: Path) -> None:
    done = bench(tmp_path, "back_propagation", "--rounds=1", f"--peer=twin={DRIVER}")
    assert done.returncode == 0, done.stderr
    results = (tmp_path / "results.md").read_text()
    assert cells(results, "case")[2::3] == ["hot", "cold", "warm"]
    assert [cell[-1] for cell in cells(results, "back_propagation")[2::3]] == ["x"] * 3


def test_a_whole_program_is_timed_and_checked(tmp_path: Path) -> None:
    done = bench_program(tmp_path, "1", ["twin"])
    assert done.returncode == 0, done.stderr
    assert cells(done.stdout, "case") == ["twin", "ferrocl", "cold", "twin", "ferrocl", "warm"]
    assert "Unchecked" not in done.stdout
    accounts = map(str.split, (tmp_path / "store-ferrocl-warm.times").read_text().splitlines())
    calls = {name: int(count) for name, _, count in accounts}
    assert (calls["store"], calls["(transfers)"]) == (1, 2)


@pytest.mark.parametrize(("peers", "is_wrong"), [(["one"], False), (["one", "two"], True)])
def test_it_takes_two_peers_to_make_a_result_wrong(tmp_path: Path, peers: list[str], is_wrong: bool) -> None:
    done = bench_program(tmp_path, "driver.endswith('.icd')", peers)
    assert done.returncode == is_wrong, done.stderr
    assert ("(!)" in done.stdout, "Unchecked" in done.stdout) == (is_wrong, not is_wrong)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a .", "list:1: expected a name"),
        ("a/b . true", "list:1: expected a name"),
        ("a . true\na . true", "list:2: the name a is taken"),
        ("a . 'true", "list:1: No closing quotation"),
        ("a . ./missing", "a cannot start"),
        ("a missing true", "a cannot start"),
        ("a . false", "ferrocl failed"),
        ("a . true", "ferrocl launched no kernel"),
    ],
)
def test_a_bad_list_fails_with_the_reason(tmp_path: Path, text: str, reason: str) -> None:
    done = bench_list(tmp_path, text, "--alone")
    assert done.returncode == 1
    assert reason in done.stderr
