"""The manual's recipes, run as they are written."""

import re

import pytest
from user import RELEASE, ROOT, User

# The page and the heading of a recipe, and output that shows that the device did the work.
RECIPES = {
    ("programs", "PyOpenCL"): r"right results from OpenCL .* ferrocl",
    ("programs", "OpenCV"): r"ferrocl True",
    ("programs", "tinygrad"): r"CL 16384\.0",
    ("programs", "FFmpeg"): r"(?s)ferrocl.*frame= +50",
    ("programs", "hashcat"): r"5d41402abc4b2a76b9719d911017c592:hello",
    ("programs", "darktable"): r"processed `.+' on GPU",
    ("clusters", "Example"): r"pi = 3\.1415926536",
    ("ci", "Testing a program"): r"(?s)with the right result.*right results",
}


@pytest.mark.parametrize(("page", "heading"), RECIPES)
def test_recipe(user: User, page: str, heading: str) -> None:
    section = (ROOT / f"docs/{page}.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    script = "".join(re.findall(r"(?s)```sh\n(.*?)```", section))
    user.add_to_path(RELEASE)
    user.variables["HOME"] = str(user.folder)
    output = user.types(script)
    assert re.search(RECIPES[page, heading], output), output[-3000:]
    # Some programs fall back to their own code in silence.
    assert any(user.folder.glob("*cache/ferrocl/*"))
