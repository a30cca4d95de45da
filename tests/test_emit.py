"""`emit`, and above all the portable C file."""

import re
import shutil
import sys

import pytest
from harness import BACKENDS, IS_THOROUGH, PYTHONS, QEMU, SYSROOT, evaluate, minor_version, pyrolith, run, sample, write
from test_programs import PROGRAMS, SUPPORT, compare, suits

CLANG = shutil.which("clang-22") or shutil.which("clang")
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-fPIC", "-shared"]
SANITIZED = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
SOURCE = (
    "def total(items):\n    result = 0\n    for item in items:\n        result += item * (2 + 3)\n    return result\n"
)
AWKWARD = r"""
# */ #error ??/
def été(señor="*/ /* ??/ ??= \" \\ \0 1 %s \ud800 é 🐍", 数=b"\0\xff??)"):  # \
    "??/"
    return señor, 数, '*/'  # /*
def int(char, NULL=1, errno=2, PyObject=3): return char + NULL + errno + PyObject
"""


def emit(*arguments, **options):
    return pyrolith("emit", "m.py", "--format", *arguments, **options).stdout


def pass_names(form):
    said = pyrolith("emit", "m.py", "--format", form, "--after", "?", status=2).stderr
    return said.split("the passes are ")[1].strip().split(", ")


def build_from_c(source, python, compiler):
    """Builds as a user without Pyrolith would. The file is emitted with no interpreter at hand."""
    text = source.with_suffix(".c")
    pyrolith("emit", source, "--format", "c", "-o", text, python=None, env={"PATH": "", "VIRTUAL_ENV": None})
    include = run(*python, "-c", "import sysconfig; print(sysconfig.get_path('include'))").stdout.strip()
    run(*compiler, *STRICT, "-I", include, text, "-o", source.with_suffix(".so"))


@pytest.mark.parametrize("form", ["tree", "ir"])
def test_every_pass_can_be_shown(here, form):
    write(here, {"m.py": SOURCE})
    stages = [emit(form, "--after", name) for name in pass_names(form)]
    assert all("total" in stage for stage in stages)
    assert stages[0] != stages[-1] == emit(form)


def test_each_back_end_shows_its_own_stages(here):
    write(here, {"m.py": SOURCE})
    assert "brif" in emit("clif")
    if "llvm" in BACKENDS:
        assert re.search(r"define .*@PyInit_m\(", emit("llvm"))
    for backend in BACKENDS[:-1]:
        assert "PyInit_m" in emit("asm", "--backend", backend)
    for backend in BACKENDS:
        emit("obj", "--backend", backend, "-o", "m.o")
        assert " T PyInit_m" in run("nm", "m.o").stdout


def test_c_shows_the_source_and_holds_only_what_it_uses(here):
    write(here, {"m.py": SOURCE})
    text = emit("c", python=None)
    assert "/* 4: result += item * (2 + 3) */" in text
    assert '#include "' not in text and "pyl_match_class" not in text
    write(here, {"m.py": "match 1:\n    case int(x): pass\n"})
    assert "pyl_match_class" in emit("c", python=None)


def test_c_keeps_the_hint_to_inline(here):
    write(
        here,
        {"m.pyx": "cdef inline int near(int n): return n\ncdef int far(int n): return n\nprint(near(1), far(2))\n"},
    )
    pyrolith("emit", "m.pyx", "--format", "c", "-o", "m.c")
    assert set(re.findall(r"static inline int32_t m_c\d+_(\w+)", (here / "m.c").read_text())) == {"near"}


def test_c_refuses_the_versions_that_refuse_the_source(here):
    write(here, {"m.py": "type Pair[T] = tuple[T, T]\n"})
    assert '#error "This file serves Python 3.12, 3.13, 3.14, 3.15"' in emit("c", python=None)


def test_the_users_text_stays_text(here):
    write(here, {"m.py": AWKWARD})
    show = "import m; print(ascii((m.été(), m.été.__doc__, m.été.__code__.co_varnames, m.int(4))))"
    expected = evaluate(show)
    build_from_c(here / "m.py", [sys.executable], ["cc"])
    (here / "m.py").unlink()
    assert evaluate(show) == expected


def portable_cases():
    """Unless the run is thorough, each interpreter gets one program, and the compilers take turns."""
    for index, (python, compiler) in enumerate(sample(PYTHONS, ["gcc", "clang"])):
        programs = [program for program in PROGRAMS if suits(program, minor_version(python))]
        for program in programs if IS_THOROUGH else [programs[2 * index % len(programs)]]:
            yield pytest.param(program, python, compiler, id=f"{program}-3.{minor_version(python)}-{compiler}")


@pytest.mark.parametrize(("program", "python", "compiler"), list(portable_cases()))
def test_one_c_file_serves_every_version_with_no_warning(tmp_path, program, python, compiler):
    if compiler == "clang" and not CLANG:
        pytest.skip("needs clang")
    command = ["gcc", "-O2"] if compiler == "gcc" else [CLANG, *SANITIZED]
    compare(program, tmp_path, [python, SUPPORT], lambda at: build_from_c(at, [python], command))


def test_one_c_file_serves_each_patch_release(here):
    write(here, {"m.py": SOURCE})
    assert "#if PY_VERSION_HEX < 0x030C0500" in emit("c", python=None)
    write(here, {"m.py": "x = 1\n"})
    assert "0x030C0500" not in emit("c", python=None)


@pytest.mark.skipif(not SYSROOT, reason="needs a Python for aarch64")
def test_the_c_file_serves_aarch64(tmp_path):
    compare(
        "text", tmp_path, [*QEMU, SUPPORT], lambda at: build_from_c(at, QEMU, ["aarch64-linux-gnu-gcc", *SANITIZED])
    )
