"""`cargo install` of the last commit, built from nothing."""

from pathlib import Path

from user import KERNEL_RAN, ROOT, User


def install(user: User, status: int) -> str:
    user.variables |= {"URL": ROOT.as_uri(), "CARGO_INSTALL_ROOT": str(user.folder / "cargo")}
    return user.types('cargo install --locked --git "$URL" ferrocl', status=status)


def test_missing_packages_are_named(user: User) -> None:
    user.variables["LLVM_SYS_221_PREFIX"] = str(user.folder)
    assert "sudo apt-get install clang-22 llvm-22-dev libclang-22-dev libpolly-22-dev\n" in install(user, 101)


def test_the_executable_alone_runs_and_installs_the_driver(user: User) -> None:
    install(user, 0)
    user.add_to_path(user.folder / "cargo/bin")
    at_once = "for i in 1 2 3 4; do ferrocl run -- ferrocl doctor & done; wait"
    assert user.types(at_once).count(KERNEL_RAN) == 4

    user.types("ferrocl install --prefix local --vendors vendors && rm -r cargo data")
    assert "right results" in user.types("local/bin/ferrocl run -- python3 examples/saxpy.py")
    assert not Path(user.variables["XDG_DATA_HOME"]).exists()
    assert "right results" in user.types("OCL_ICD_VENDORS=$PWD/vendors python3 examples/saxpy.py")
