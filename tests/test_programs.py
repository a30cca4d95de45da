"""Each program in `programs/` must print the same, interpreted and compiled. NAME_py313.py needs Python 3.13."""

import difflib
import re
import shutil
import sys

import pytest
from harness import (
    BACKENDS,
    DEBUG_PYTHON,
    IS_THOROUGH,
    PYTHONS,
    QEMU,
    ROOT,
    SYSROOT,
    minor_version,
    pyrolith,
    run,
    sample,
    write,
)

SUPPORT = ROOT / "tests/support.py"
PROGRAMS = sorted(path.stem for path in (ROOT / "tests/programs").glob("*.py"))
SAMPLE = ["exceptions", "generators", "operators"]


def suits(program, minor):
    return all(int(needed) <= minor for needed in re.findall(r"_py3(\d+)$", program))


def suitable(combinations):
    return [
        pytest.param(program, python, backend, id=f"{program}-3.{minor_version(python)}-{backend}")
        for program, python, backend in combinations
        if suits(program, minor_version(python))
    ]


def output(command, program, folder):
    # The allocator's hooks catch a write past a block, or to one that was freed.
    done = run(*command, program, cwd=folder, status=None, env={"PYTHONMALLOC": "debug"})
    text = re.sub(r" at 0x[0-9a-f]+", "", done.stdout)
    return [*text.splitlines(), f"exit status {done.returncode}", *done.stderr.splitlines()[-20:]]


def outputs(program, folder, command, build):
    """The lines that a program prints interpreted, and compiled."""
    source = folder / f"{program.replace('.', '/')}.py"
    shutil.copy(ROOT / "tests/programs" / source.name, source)
    expected = output(command, program, folder)
    assert ".py" in expected and expected[-1] == "exit status 0", expected[-20:]
    expected.remove(".py")
    assert not any(line.startswith("the case failed") for line in expected), "\n".join(expected)
    build(source)
    found = output(command, program, folder)
    assert ".so" in found, "\n".join(found[-20:])
    found.remove(".so")
    return expected, found


def compare(*arguments):
    expected, found = outputs(*arguments)
    difference = list(difflib.unified_diff(expected, found, "interpreted", "compiled", n=1, lineterm=""))
    if difference:
        pytest.fail("\n".join(line[:400] for line in difference[:60]), pytrace=False)


# The C compiler takes most of the time, so unless the run is thorough it serves one interpreter.
@pytest.mark.parametrize(
    ("program", "python", "backend"),
    suitable(
        sample(PROGRAMS, PYTHONS, BACKENDS[:-1]) + sample(PROGRAMS, PYTHONS if IS_THOROUGH else PYTHONS[:1], ["c"])
    ),
)
def test_behaves_as_interpreted(program, python, backend, tmp_path):
    compare(program, tmp_path, [python, SUPPORT], lambda at: pyrolith("build", at, "--backend", backend, python=python))


# A package's code is more compact, and shares its fast paths.
@pytest.mark.parametrize(
    ("program", "python", "backend"),
    suitable(sample(PROGRAMS if IS_THOROUGH else [*SAMPLE, "many_types", "functions"], PYTHONS, BACKENDS[:-1])),
)
def test_behaves_so_in_a_package(program, python, backend, tmp_path):
    write(tmp_path, {"pack/__init__.py": ""})
    flags = ["--backend", backend, "--shared-library"]
    compare(f"pack.{program}", tmp_path, [python, SUPPORT], lambda at: pyrolith("build", at, *flags, python=python))


# Only a debug build counts references, and only the others get free lists and inline counting.
@pytest.mark.parametrize(
    ("program", "python", "backend"),
    suitable(sample(PROGRAMS, filter(None, [DEBUG_PYTHON, sys.executable]), BACKENDS[:-1])),
)
def test_leaks_nothing(program, python, backend, tmp_path):
    command = [python, SUPPORT, "--leaks"]
    expected, found = outputs(
        program, tmp_path, command, lambda at: pyrolith("build", at, "--backend", backend, python=python)
    )
    # Some cases make the interpreter keep a block of its own.
    assert set(found) <= set(expected)


@pytest.mark.skipif(not DEBUG_PYTHON, reason="needs a debug build of Python")
def test_a_leak_would_be_seen(tmp_path):
    write(tmp_path, {"leaky.py": "kept = []\ndef case_keeps(): kept.append(None)\ndef case_clean(): return [[]]\n"})
    report = run(DEBUG_PYTHON, SUPPORT, "--leaks", "leaky", cwd=tmp_path).stdout
    assert report.splitlines() == [".py", "case_keeps keeps 1 references and 0 blocks"]


@pytest.mark.parametrize("switch", ["-O", "-OO"])
@pytest.mark.parametrize("python", PYTHONS, ids=lambda python: f"3.{minor_version(python)}")
def test_follows_the_interpreters_switches(python, switch, tmp_path):
    compare("docstrings", tmp_path, [python, switch, SUPPORT], lambda at: pyrolith("build", at, python=python))


@pytest.mark.parametrize(("level", "backend", "program"), sample(["-O0", "-O3"], BACKENDS, SAMPLE))
def test_behaves_so_at_other_levels(program, backend, level, tmp_path):
    compare(
        program,
        tmp_path,
        [sys.executable, SUPPORT],
        lambda at: pyrolith("build", at, "--backend", backend, level, "-g"),
    )


@pytest.mark.skipif(not SYSROOT, reason="needs a Python for aarch64")
@pytest.mark.parametrize(
    ("backend", "program"),
    sample(BACKENDS, [name for name in (PROGRAMS if IS_THOROUGH else SAMPLE) if suits(name, 13)]),
)
def test_behaves_so_on_aarch64(program, backend, tmp_path):
    flags = ["--backend", backend, "--target", "aarch64-unknown-linux-gnu", "--sysroot", SYSROOT]
    compare(program, tmp_path, [*QEMU, SUPPORT], lambda at: pyrolith("build", at, *flags, python=None))
