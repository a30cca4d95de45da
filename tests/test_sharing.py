"""Modules that cimport from each other, of which Cython may have built either."""

import re
import shutil
import sys
import sysconfig

import pytest
from generated.typed.compilers import cython_folder
from harness import BACKENDS, ROOT, evaluate, pyrolith, run, write

FOLDER = ROOT / "tests/sharing"
WAYS = [("cython", "cranelift"), ("cranelift", "cython"), ("emitted", BACKENDS[0]), ("c", "emitted")]


def build(name, way):
    if way in BACKENDS:
        pyrolith("build", f"{name}.pyx", "--backend", way)
        return
    if way == "cython":
        run(sys.executable, "-m", "cython", "-3", f"{name}.pyx", env={"PYTHONPATH": cython_folder()})
    else:
        pyrolith("emit", f"{name}.pyx", "--format", "c", "-o", f"{name}.c")
    run("cc", "-shared", "-fPIC", "-w", "-I", sysconfig.get_path("include"), f"{name}.c", "-o", f"{name}.so")


@pytest.mark.parametrize(("giver", "taker"), WAYS)
def test_memoryviews_and_structs_cross_modules(here, giver, taker):
    shutil.copytree(FOLDER, here, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/cython/checks.pxi", here)
    build("giver", giver)
    build("taker", taker)
    cases = re.findall(r"^def (case_\w+)", (FOLDER / "taker.pyx").read_text(), re.MULTILINE)
    lines = run(sys.executable, ROOT / "tests/support.py", "taker", env={"PYTHONMALLOC": "debug"}).stdout.splitlines()
    assert cases and lines == [".so", *(f"== {case}" for case in cases)], "\n".join(lines)


def test_a_memoryview_crosses_modules_with_no_c_compiler(here):
    declarations = "cdef class A:\n    cdef int[:] v\n    cdef int at(self, int[:] v)\ncdef int first(int[:] v)\n"
    source = "cdef class A:\n    cdef int at(self, int[:] v): return v[1]\ncdef int first(int[:] v): return v[0]\n"
    user = "cimport a\nimport array\ncdef a.A it = a.A()\nit.v = array.array('i', [3, 4])\n"
    write(here, {"a.pxd": declarations, "a.pyx": source, "b.pyx": user + "print(a.first(it.v), it.at(it.v))\n"})
    for name in "ab":
        assert "pyl_shim" not in pyrolith("emit", f"{name}.pyx", "--format", "ir").stdout
        build(name, "cranelift")
    assert evaluate("import b") == "3 4"
