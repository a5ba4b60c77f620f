"""The release build beside other drivers, another LLVM, other ranks and later builds of itself."""

import json

import pytest
from user import HERE, RELEASE, ROOT, User

GUEST = "python3", HERE / "guest.py"
INSTALL = "install", "--prefix", "local", "--vendors", "vendors"


@pytest.fixture(autouse=True)
def installed(user: User) -> None:
    user.run(RELEASE / "ferrocl", *INSTALL)
    user.variables |= {"OCL_ICD_VENDORS": str(user.folder / "vendors"), "PYOPENCL_NO_CACHE": "1"}


def test_one_process_uses_three_drivers_and_numba(user: User, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.syspath_prepend(ROOT / "benches")
    from drivers import installed_peers

    for peer in installed_peers():
        (user.folder / f"vendors/{peer.name}.icd").write_text(f"{peer.library}\n")
        user.variables["LD_PRELOAD"] = peer.environment()["LD_PRELOAD"]
    lines = user.run(*GUEST, "among_others").splitlines()
    for name in "ferrocl", "Intel(R) OpenCL", "Portable Computing Language":
        assert lines.count(name) == 2


def test_ranks_keep_to_their_cores_and_share_a_cache(user: User) -> None:
    def run_ranks() -> dict[str, int]:
        user.run("mpirun", "-np", "2", "--bind-to", "hwthread", "--use-hwthread-cpus", *GUEST, "rank")
        return {file.name: file.stat().st_ino for file in (user.folder / "cache/ferrocl").iterdir()}

    user.variables["FERROCL_VARIANTS"] = "quick"
    entries = run_ranks()
    ranks = [json.loads((user.folder / f"rank-{number}.json").read_text()) for number in (0, 1)]
    assert ranks[0]["cores"] != ranks[1]["cores"]
    for rank in ranks:
        assert (rank["units"], rank["used"]) == (1, rank["cores"])
    # An entry that the race had damaged would be compiled again, and get a new inode.
    assert len(entries) >= 20 and not any("." in name for name in entries)
    assert run_ranks() == entries


def test_a_running_program_outlasts_upgrades(user: User) -> None:
    upgrades = 'mkdir new; cp "$1"/{ferrocl,libferrocl.so} new; shift\n'
    upgrades += 'for _ in 1 2 3; do echo >> new/libferrocl.so; new/ferrocl "$@"; done'
    user.run(*GUEST, "outlast", "bash", "-ec", upgrades, "bash", RELEASE, *INSTALL)
    assert len(list((user.folder / "local/lib/ferrocl").iterdir())) == 3


def test_a_running_program_outlasts_its_installation(user: User) -> None:
    user.run(*GUEST, "outlast", RELEASE / "ferrocl", "uninstall", *INSTALL[1:])
    assert not (user.folder / "local/lib/ferrocl").exists()
