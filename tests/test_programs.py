"""Each program in `programs/` must print the same, interpreted and compiled. NAME_py313.py needs Python 3.13."""

import difflib
import itertools
import re
import shutil
import sys

import pytest
from harness import BACKENDS, DEBUG_PYTHON, PYTHONS, ROOT, SYSROOT, minor_version, pyrolith, run

SUPPORT = ROOT / "tests/support.py"
PROGRAMS = sorted(path.stem for path in (ROOT / "tests/programs").glob("*.py"))
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", f"{SYSROOT}/bin/python3"]


def suits(program, minor):
    return all(int(needed) <= minor for needed in re.findall(r"_py3(\d+)$", program))


def combinations(pythons, backends):
    return [
        pytest.param(program, python, backend, id=f"{program}-3.{minor_version(python)}-{backend}")
        for program, python, backend in itertools.product(PROGRAMS, pythons, backends)
        if suits(program, minor_version(python))
    ]


def output(command, program, folder):
    done = run(*command, program, cwd=folder, status=None)
    text = re.sub(r" at 0x[0-9a-f]+", "", done.stdout)
    return [*text.splitlines(), f"exit status {done.returncode}", *done.stderr.splitlines()[:12]]


def compare(program, folder, command, build):
    shutil.copy(ROOT / f"tests/programs/{program}.py", folder)
    kind, *expected = output(command, program, folder)
    assert kind == ".py" and expected[-1] == "exit status 0", expected[-20:]
    assert not any(line.startswith("the case failed") for line in expected), "\n".join(expected)
    build(folder / f"{program}.py")
    found = output(command, program, folder)
    assert ".so" in found, "\n".join(found[-20:])
    found.remove(".so")
    difference = list(difflib.unified_diff(expected, found, "interpreted", "compiled", n=1, lineterm=""))
    if difference:
        pytest.fail("\n".join(line[:400] for line in difference[:60]), pytrace=False)


@pytest.mark.parametrize(("program", "python", "backend"), combinations(PYTHONS, BACKENDS))
def test_behaves_as_interpreted(program, python, backend, tmp_path):
    compare(program, tmp_path, [python, SUPPORT], lambda at: pyrolith("build", at, "--backend", backend, python=python))
