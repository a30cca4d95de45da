"""Loops over NumPy's arrays. `programs/typed_nests.py` has those that need no NumPy."""

import re
import shutil
import sys

import pytest
from generated import arrays
from generated.compare import first_difference
from harness import BACKENDS, IS_THOROUGH, ROOT, pyrolith, run, write

KERNELS = """\
import numpy as np

def choose(a, out):
    for i in range(len(a)):
        out[i] = a[i] + (0 if a[i] == 1 else 1)

def count(a, out):
    found = 0
    for item in a:
        if item > 1:
            found += 1
    out[0] = found

def halve(a, out):
    for i, item in enumerate(a):
        out[i] = half(item)

def half(item):
    return item // 2

def swap(a, out):
    rows = np.zeros((2, len(a)), "int32")
    for i in range(len(a)):
        rows[0, i], rows[1, i] = a[i], rows[0, i]
    out[:] = rows[0]

def scale(a, out):
    for i in range(len(a)):
        before = a[i] * 4.0
        after = before * 4.0
        out[i] = after
"""

# Counts what reaches NumPy's own subscripts, through the two slots of `ndarray`'s `tp_as_mapping`.
COUNTER = """\
import ctypes as c, numpy as np, kernels
slots = c.cast(c.c_void_p.from_address(id(np.ndarray) + 14 * 8).value, c.POINTER(c.c_void_p))
calls, kept = [], []
for at, result in [(1, c.c_void_p), (2, c.c_int)]:
    kind = c.PYFUNCTYPE(result, *[c.c_void_p] * (at + 1))
    kept.append((at, slots[at], kind(lambda *given, real=kind(slots[at]): calls.append(1) or real(*given))))
    slots[at] = c.cast(kept[-1][2], c.c_void_p)
for dtype in ["f8", "f4", "i8", "i2", "u1"]:
    for function in [kernels.choose, kernels.count, kernels.halve, kernels.swap]:
        for step in [1, -2]:
            a, out = (np.arange(6000) % 5).astype(dtype)[::step], np.zeros(6000 // abs(step), dtype)
            calls.clear()
            function(a[:200] if function is kernels.count else a, out)
            print(len(calls), out.sum())
for at, real, _ in kept:
    slots[at] = real
"""

OVERFLOWS = """\
import numpy as np, kernels
np.seterr(all="raise")
for length in [40, 1100]:
    for place in [*range(1, 40), length - 1]:
        a, out = np.arange(length, dtype=float), np.zeros(length)
        a[place] = 1e308
        try:
            kernels.scale(a, out)
        except FloatingPointError as error:
            seen = error.__traceback__.tb_next.tb_frame.f_locals
            print(error, seen["i"], seen["before"], seen["after"], out.sum())
"""


@pytest.mark.parametrize("backend", BACKENDS)
def test_kernels_run_typed_and_stop_where_numpy_would(backend, tmp_path):
    write(tmp_path, {"kernels.py": KERNELS, "counter.py": COUNTER, "overflows.py": OVERFLOWS})

    def printed():
        counted, stopped = (run(sys.executable, name, cwd=tmp_path).stdout for name in ["counter.py", "overflows.py"])
        return *zip(*map(str.split, counted.splitlines()), strict=True), stopped

    slow_calls, *expected = printed()
    pyrolith("build", "kernels.py", "--backend", backend, cwd=tmp_path)
    calls, *found = printed()
    assert found == expected and expected[1].count("overflow") == 80
    assert max(map(int, slow_calls)) > 10_000 and max(map(int, calls)) < 10, calls


@pytest.mark.parametrize(
    ("seeds", "options"),
    [
        (range(200 if IS_THOROUGH else 20), ["--backend", "cranelift"]),
        (range(1000, 1010), ["--backend", "cranelift", "--fail-guards", "2/7"]),
        *[(range(2004, 2204 if IS_THOROUGH else 2034, 5), ["--backend", "llvm"])] * ("llvm" in BACKENDS),
    ],
)
def test_generated_loops_behave_as_interpreted(seeds, options):
    report = first_difference(seeds, options, family=arrays)
    assert report is None, report


@pytest.mark.parametrize(
    ("statement", "remark"),
    [
        ("a[i] = a[i - 1] * 2", "this loop is typed, for arrays of float64"),
        ("a[i] = np.sum(a) * 2", "not typed, because of line 4: it calls a function of NumPy's that works on whole"),
        ("a[i] = other(a[i] * 2)", "not typed, because of line 4: it calls a function that is not known"),
        ("a[i, :] = i * 2", "not typed, because of line 4: it assigns to a whole row or slice"),
    ],
)
def test_a_remark_says_why_a_loop_stays_slow(statement, remark, tmp_path):
    write(tmp_path, {"m.py": f"import numpy as np\ndef f(a, other):\n    for i in range(9):\n        {statement}\n"})
    done = pyrolith("build", "m.py", "--remarks", "--backend", "cranelift", cwd=tmp_path)
    assert re.search(f"m.py:3:.*{re.escape(remark)}", done.stdout), done.stdout


def test_an_annotation_adds_a_version(tmp_path):
    source = 'def f(a: "NDArray[np.int16]"):\n    for i in range(9):\n        a[i] += 1\n'
    write(tmp_path, {"m.py": source})
    assert "arrays of int16" in pyrolith("build", "m.py", "--remarks", "--backend", "cranelift", cwd=tmp_path).stdout


def test_the_example_gives_what_the_interpreter_does(tmp_path):
    shutil.copytree(ROOT / "examples/heat", tmp_path, dirs_exist_ok=True)
    expected = run(sys.executable, "main.py", "10", cwd=tmp_path).stdout
    pyrolith("build", "heat.py", cwd=tmp_path)
    assert run(sys.executable, "main.py", "10", cwd=tmp_path).stdout == expected
