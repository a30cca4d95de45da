"""The distribution that stands in for Cython."""

import re

import pytest
from harness import modules_in, write
from installed import IS_NATIVE, needs_wheels

pytestmark = needs_wheels

PACKAGE = {
    "pkg/__init__.py": "",
    "pkg/base.pxd": "# distutils: include_dirs = headers\ncdef extern from 'own.h':\n    int own(int)\n",
    "pkg/fast.pyx": (
        "# distutils: sources = own.c\n# distutils: define_macros = STEP=5\n"
        "from pkg.base cimport own\n"
        "def use(int a, int b): return own(a), a // b\n"
    ),
    "pkg/skipped.pyx": "not Cython at all",
    "headers/own.h": "int own(int);\n",
    "own.c": "int own(int x) { return x + STEP; }\n",
}
SETUPS = {
    "cythonize": (
        "from Cython.Build import cythonize\n"
        "setup(ext_modules=cythonize('pkg/*.pyx', exclude='pkg/s*', compiler_directives={'cdivision': True}))"
    ),
    "build_ext": (
        "from Cython.Distutils import Extension, build_ext\n"
        "fast = Extension('pkg.fast', ['pkg/fast.pyx'], cython_directives={'cdivision': True})\n"
        "setup(ext_modules=[fast], cmdclass={'build_ext': build_ext})"
    ),
    "setuptools alone": (
        "from Cython.Compiler import Options\nOptions.get_directive_defaults()['cdivision'] = True\n"
        "setup(ext_modules=[Extension('pkg.fast', ['pkg/fast.pyx'])])"
    ),
}


@pytest.mark.parametrize("style", SETUPS)
def test_a_setup_script_works_unedited(here, installed, style):
    script = "from setuptools import Extension, setup\n" + SETUPS[style].replace("setup(", "setup(packages=['pkg'], ")
    write(here, PACKAGE | {"setup.py": script})
    installed.run("python", "setup.py", "build_ext", "--inplace")
    assert installed.evaluate(f"import pkg.fast as m; print({IS_NATIVE}, m.use(-7, 2))") == "True (-2, -3)"
    assert "own.c" not in installed.run("python", "setup.py", "build_ext", "--inplace").stdout, "nothing changed"


def test_the_cythonize_command_builds_in_place(here, installed):
    write(here, {"src/pkg/__init__.py": "", "src/pkg/m.pyx": "IF N > 1:\n    print 'level', N\n"})
    installed.run("cythonize", "-i", "-2", "-a", "-E", "N=2", "src/pkg/*.pyx")
    assert installed.evaluate("import pkg.m", cwd="src") == "level 2" and (here / "src/pkg/m.html").exists()


def test_the_cython_command_as_build_tools_run_it(here, installed):
    assert re.match(r"Cython version 3\.\d+\.\d+,", installed.run("python", "-m", "cython", "-V").stdout)
    write(here, {"m.pyx": "from far cimport X\ncdef api int f(): return X\n", "inc/far.pxd": "cdef enum:\n    X\n"})
    installed.run(
        "cython", "-M", "--fast-fail", "-3", "-Iinc", "--gdb", "--module-name", "p.q", "m.pyx", "-o", "out/m.c"
    )
    assert (here / "out/m.c.dep").read_text().split() == ["out/m.c:", "\\", "m.pyx", "\\", "inc/far.pxd"]
    text = (here / "out/m.c").read_text()
    assert "PyInit_q" in text and '#line 2 "m.pyx"' in text and (here / "out/m_api.h").exists()


def test_errors_and_warnings_of_the_cython_command(here, installed):
    write(
        here,
        {"bad.pyx": "cdef Missing x\n", "doubt.pyx": "def f():\n    return\n    f()\n", "own.pyx": "", "own.c": "mine"},
    )
    assert "bad.pyx:1:" in installed.run("cython", "bad.pyx", status=1).stderr
    assert "doubt.pyx:3:" in installed.run("cython", "-Werror", "doubt.pyx", status=1).stderr
    assert "was not generated" in installed.run("cython", "own.pyx", status=2).stderr
    assert [path.read_text() for path in here.glob("*.c")] == ["mine"]


CYTHONIZE = "from Cython.Build import cythonize; from Cython.Compiler import Options; "


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["cython", "--cplus", "m.pyx"], "--cplus"),
        (["cython", "m.pyx", "--embed"], "--embed"),
        (["cythonize", "--no-docstrings", "m.pyx"], "--no-docstrings"),
        (["python", "-c", CYTHONIZE + "cythonize('m.pyx', language='c++')"], "c++"),
        (["python", "-c", CYTHONIZE + "cythonize('m.pyx', np_pythran=True)"], "np_pythran"),
        (["python", "-c", CYTHONIZE + "Options.docstrings = False; cythonize('m.pyx')"], "docstrings"),
        (["python", "-c", "import pyximport; pyximport.install(reload_support=True)"], "reload_support"),
    ],
)
def test_an_unsupported_option_is_refused_by_name(here, installed, command, name):
    write(here, {"m.pyx": ""})
    done = installed.run(*command, status=None)
    last = done.stderr.splitlines()[-1]
    assert done.returncode and "Pyrolith does not support" in last and name in last and not list(here.glob("*.c"))


def test_pyximport(here, installed):
    write(here, {"m.pyx": "def half(int x): return x / 2\n", "later.pyx": ""})
    trial = (
        "import importlib.util, pyximport\nimporters = pyximport.install(language_level=2)\nimport m\n"
        "pyximport.uninstall(*importers)\nprint(m.half(3), importlib.util.find_spec('later'))"
    )
    assert installed.evaluate(trial) == "1 None" and not modules_in(here)


PURE = """\
import array
import cython
from cython.cimports.libc.math import sqrt
from cython.parallel import prange

Point = cython.struct(x=cython.double, tags=cython.int[2])
Count = cython.typedef(cython.ulong)
Real = cython.fused_type(cython.float, cython.double)
limit = cython.declare(cython.int, 3)

@cython.cfunc
@cython.inline
@cython.returns(cython.int)
@cython.exceptval(-1, check=False)
@cython.locals(a=cython.int)
def parts(a, place: cython.p_int):
    place[0] = cython.cmod(a, 2)
    return cython.cdiv(a, 2)

@cython.final
@cython.cclass
class Box:
    size = cython.declare(cython.int, visibility="public")

    @cython.ccall
    def grow(self, by: Count) -> cython.int:
        self.size = by + limit
        return self.size

@cython.boundscheck(False)
def total(values: cython.double[:]):
    i: cython.Py_ssize_t
    result: cython.double = 0
    with cython.nogil, cython.wraparound(False):
        for i in prange(values.shape[0], schedule="static"):
            result += sqrt(values[i])
    return result

def main():
    point = cython.declare(Point)
    point.x = 1.5
    point.tags[1] = parts(-7, point.tags)
    pointer: cython.pointer[cython.int] = cython.NULL
    values = memoryview(array.array("d", [4, 9]))
    print(point.x, point.tags, Box().grow(4), total(values), pointer == cython.NULL)
    print(cython.cast(cython.int, point.x), cython.address(point.x)[0], Point(x=2.0, tags=[1, 2]).x)

main()
print(cython.compiled)
"""


def test_pure_python_mode_runs_the_same_uncompiled(here, installed):
    write(here, {"m.py": PURE})
    expected = "1.5 [-1, -3] 7 5.0 True\n1 1.5 2.0\n"
    assert installed.evaluate("import m") == expected + "False"
    installed.run("pyrolith", "build", "m.py")
    assert installed.evaluate("import m") == expected + "True"
