"""What the end-to-end tests share: the program, the interpreters, and running one under the other.

PYROLITH                the program; the default is the checkout's release build
PYROLITH_TEST_PYTHONS   more interpreters to test with, separated by colons
PYROLITH_TEST_SYSROOT   the prefix of a Python for aarch64, which is run under qemu
PYROLITH_TEST_ALL       if set, every combination runs, and not a sample
"""

import functools
import itertools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYROLITH = os.path.abspath(os.environ.get("PYROLITH", ROOT / "target/release/pyrolith"))
PYTHONS = [sys.executable, *filter(None, os.environ.get("PYROLITH_TEST_PYTHONS", "").split(":"))]
DEBUG_PYTHON = next(filter(None, (shutil.which(f"python3.{minor}-dbg") for minor in range(11, 16))), None)
SYSROOT = os.environ.get("PYROLITH_TEST_SYSROOT")
QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", f"{SYSROOT}/bin/python3"]
IS_THOROUGH = bool(os.environ.get("PYROLITH_TEST_ALL"))

# Ends a test that hangs. Nothing is timed.
PATIENCE_SECONDS = 3600 if IS_THOROUGH else 600


def run(*command, cwd=None, env=None, status=0, input=""):
    """Runs a command, and requires its exit status unless `status` is None. A variable set to None is removed."""
    variables = (
        os.environ | {"PYROLITH_VERIFY": "1", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"} | (env or {})
    )
    done = subprocess.run(
        command,
        cwd=cwd,
        env={name: str(value) for name, value in variables.items() if value is not None},
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        timeout=PATIENCE_SECONDS,
    )
    assert status in (None, done.returncode), f"status {done.returncode}\n{done.stdout[-500:]}\n{done.stderr[-3000:]}"
    return done


def sample(*axes):
    """Every combination if the run is thorough. Else the last axis takes turns over the combinations of the others."""
    if IS_THOROUGH:
        return list(itertools.product(*axes))
    *others, last = axes
    rows = itertools.product(*map(enumerate, others)) if last else []
    return [(*(value for _, value in row), last[sum(index for index, _ in row) % len(last)]) for row in rows]


def needs(program):
    """Skips a test unless the program is on the path."""
    import pytest

    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def pyrolith(command, *arguments, python=sys.executable, **options):
    return run(PYROLITH, command, *(["--python", python] if python else []), *arguments, **options)


def evaluate(code, python=sys.executable, **options):
    return run(python, "-c", code, **options).stdout.rstrip("\n")


@functools.cache
def minor_version(python):
    return int(evaluate("import sys; print(sys.version_info.minor)", python))


def write(folder, files):
    """Makes files, which are given by their paths within the folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def modules_in(folder):
    """The extension modules below a folder, without their suffix."""
    modules = (path.relative_to(folder) for path in folder.rglob("*.so") if ".pyrolith." not in path.name)
    return sorted(re.sub(r"\.cpython-.*", "", str(path)) for path in modules)


BACKENDS = re.search(r"back ends: ([a-z, ]+)", run(PYROLITH, "--version").stdout)[1].split(", ")
