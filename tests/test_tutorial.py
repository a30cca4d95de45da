"""Follows the tutorial word for word."""

import re
import zipfile

from harness import ROOT, write
from installed import needs_wheels

STEP = re.compile(r"(?:Save this as `(?P<file>.+?)`:\n\n)?```\w+\n(?P<text>(?s:.*?))```")


@needs_wheels
def test_the_tutorial_works_in_a_new_environment(here, empty):
    empty.pip("install", "pip", "pyrolith")
    said = ""
    for step in STEP.finditer((ROOT / "docs/tutorial.md").read_text()):
        if step["file"]:
            write(here, {step["file"]: step["text"]})
        else:
            said += empty.run("sh", "-ec", step["text"]).stdout
    assert re.search(r"walk\.cpython-.*\.so 1\.146", said) and "compiled modules: 1" in said, said
    assert (here / "walk.html").is_file() and (here / "walk.profile.json").is_file()
    [wheel] = here.glob("walk-1.0-cp*.whl")
    assert any(name.endswith(".so") for name in zipfile.ZipFile(wheel).namelist())
