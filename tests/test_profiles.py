"""Training, stored profiles, remarks and the counting of guards that miss."""

import json
import shlex
import shutil
import sys

import pytest
from harness import ROOT, evaluate, pyrolith, run, write

# Nothing in this module says what the items are, and `total` is never called within it.
SOURCE = """
def total(pairs, start):
    for left, right in pairs:
        start = start + left * right
    return start
"""
PYTHON = shlex.quote(sys.executable)
TRAINING = f"{PYTHON} -c 'import sums; [sums.total([(1.5, 2.0)] * 9, 0.0) for _ in range(2000)]'"
USE = "from sums import total; print(total([(1.5, 2.0)], 1.0), total([(2**70, 3)], 1), total([('a', 2)], 'b'))"
RESULTS = f"4.0 {2**70 * 3 + 1} baa"


def optimized(*options):
    return pyrolith("emit", "sums.py", "--format", "ir", "--after", "speculate", *options).stdout


def test_training_saves_a_profile_that_later_builds_use(here):
    write(here, {"sums.py": SOURCE})
    untrained = optimized()
    pyrolith("build", "sums.py", "--train", TRAINING)
    recorded = json.loads((here / "sums.profile.json").read_text())["functions"]["total"]
    assert recorded["is_hot"] and recorded["types"]["left"] == ["float"]
    assert optimized() != untrained == optimized("--no-profile")
    assert evaluate(USE) == RESULTS
    trained = next(here.glob("*.so")).read_bytes()
    pyrolith("build", "sums.py", "--no-cache")
    assert next(here.glob("*.so")).read_bytes() == trained, "the instrumented module was left in place"


@pytest.mark.parametrize(
    ("command", "cause", "status"),
    [(f"{TRAINING}; exit 7", "exit status: 7", 2), ("true", "warning: the training command imported none", 0)],
)
def test_failed_training_keeps_the_profile_and_leaves_an_ordinary_module(here, command, cause, status):
    write(here, {"sums.py": SOURCE, "sums.profile.json": '{"format": 1}'})
    pyrolith("build", "sums.py")
    ordinary = next(here.glob("*.so")).read_bytes()
    assert cause in pyrolith("build", "sums.py", "--train", command, status=status).stderr
    assert (here / "sums.profile.json").read_text() == '{"format": 1}'
    assert next(here.glob("*.so")).read_bytes() == ordinary


def test_a_profile_of_format_1_opens_however_it_was_saved(here):
    write(here, {"sums.py": SOURCE})
    stored = ROOT / "tests/stored/format_1.profile.json"
    shutil.copy(stored, "sums.profile.json")
    trained = optimized()
    assert trained != optimized("--no-profile")
    write(here, {"sums.profile.json": b"\xef\xbb\xbf" + stored.read_bytes().replace(b"\n", b"\r\n")})
    assert optimized() == trained


@pytest.mark.parametrize("kind", ["int", "str", "list", "NoSuchClass"])
def test_a_wrong_profile_changes_no_result(here, kind):
    types = dict.fromkeys(["left", "right", "start", "pairs", "gone", ".gone"], [kind])
    functions = dict.fromkeys(["total", "removed"], {"is_hot": True, "types": types})
    write(here, {"sums.py": SOURCE, "sums.profile.json": json.dumps({"format": 1, "functions": functions})})
    assert pyrolith("build", "sums.py").stderr == ""
    assert evaluate(USE) == RESULTS


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 1, "funct', "line 1"), ('{"format": 99}', "format is 99"), (b"\xff\xfe{", "UTF-8")]
)
def test_an_unreadable_profile_is_ignored_with_a_warning(here, text, cause):
    write(here, {"sums.py": SOURCE, "sums.profile.json": text})
    warning = pyrolith("build", "sums.py").stderr
    assert "sums.profile.json is ignored" in warning and cause in warning
    assert evaluate(USE) == RESULTS


def test_remarks_name_the_line_and_the_cause(here):
    source = """
def squares(count):
    total = 0
    for i in range(count):
        total += i * i
    return total

def shout(count):
    total = 0
    for i in range(count):
        total += i * i
        print(squares(total))
"""
    write(here, {"loops.py": source})
    remarks = pyrolith("build", "loops.py", "--remarks").stdout.splitlines()
    assert any(line.startswith("loops.py:4:") and "this loop is typed, for ints" in line for line in remarks)
    assert any(line.startswith("loops.py:10:") and "line 12 may run any code" in line for line in remarks)
    assert any(line.startswith("loops.py:12:") and "`squares` is called and not inlined" in line for line in remarks)


def test_a_counting_build_reports_the_guards_that_miss(here):
    write(here, {"counted.py": "def grow(x):\n    for _ in range(50):\n        x = x * 1.5 + 2.0\n    return x\n"})
    pyrolith("build", "counted.py", "--count-misses")
    assert "counted.py:3" not in run(sys.executable, "-c", "import counted; counted.grow(1.0)").stderr
    report = run(sys.executable, "-c", "import counted; counted.grow(1j)").stderr
    assert any(line.split()[:2] == ["50", "counted.py:3:"] and "not a float" in line for line in report.splitlines())


def test_training_accepts_a_subscript_of_anything(here):
    containers = ["{}", "[]", "()", "{*()}", "f''", "[x][0]", "(lambda: 0)", "(yield)", "(x if x else {})"]
    write(here, {"m.py": "def f(x):\n" + "".join(f"    {container}[x]\n" for container in containers)})
    pyrolith("build", "m.py", "--train", f"{sys.executable} -c 'import m'")
    assert (here / "m.profile.json").exists()
