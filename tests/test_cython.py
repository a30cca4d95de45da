"""The Cython language. Each program in `cython/` asserts its own results, in functions named `case_*`."""

import importlib.util
import itertools
import random
import re
import shutil
import sys

import pytest
from harness import (
    BACKENDS,
    DEBUG_PYTHON,
    PYTHONS,
    QEMU,
    ROOT,
    SYSROOT,
    evaluate,
    minor_version,
    pyrolith,
    run,
    sample,
    write,
)

SUPPORT = ROOT / "tests/support.py"
FOLDER = ROOT / "tests/cython"
PROGRAMS = sorted(path.name for path in FOLDER.iterdir() if path.suffix in (".pyx", ".py"))


def run_cases(program, folder, python, *flags, options=()):
    for name in (program, "checks.pxi"):
        shutil.copy(FOLDER / name, folder)
    pyrolith("build", folder / program, *flags, python=python)
    return run(python, SUPPORT, *options, program.partition(".")[0], cwd=folder).stdout.splitlines()


@pytest.mark.parametrize(
    ("program", "python", "backend"),
    [
        pytest.param(program, python, backend, id=f"{program}-3.{minor_version(python)}-{backend}")
        for program, python, backend in [
            *itertools.product(PROGRAMS, PYTHONS[:1], BACKENDS),
            *((program, python, "cranelift") for program, python in sample(PROGRAMS, PYTHONS[1:])),
        ]
    ],
)
def test_every_case_passes(program, python, backend, tmp_path):
    cases = re.findall(r"^def (case_\w+)", (FOLDER / program).read_text(), re.MULTILINE)
    lines = run_cases(program, tmp_path, python, "--backend", backend)
    assert cases and lines == [".so", *(f"== {case}" for case in cases)], "\n".join(lines)


@pytest.mark.parametrize(("python", "program"), sample(PYTHONS, ["frameless.pyx", "direct_operations.pyx"]))
def test_the_same_c_passes_on_every_version(python, program, here):
    for name in (program, "checks.pxi"):
        shutil.copy(FOLDER / name, here)
    name = program.partition(".")[0]
    pyrolith("emit", program, "--format", "c", "-o", "m.c", python=None)
    assert "PY_MINOR_VERSION ==" not in (here / "m.c").read_text().partition("This file serves")[2]
    include = run(python, "-c", "import sysconfig; print(sysconfig.get_path('include'))").stdout.strip()
    run("cc", "-shared", "-fPIC", "-I", include, "m.c", "-o", f"{name}.so")
    origin, *lines = run(python, SUPPORT, name).stdout.splitlines()
    assert origin == ".so" and lines and all(line.startswith("== ") for line in lines), "\n".join(lines)


@pytest.mark.skipif(not SYSROOT, reason="needs a Python for aarch64")
@pytest.mark.parametrize(("backend", "program"), sample(BACKENDS, ["threads.pyx", "wide_numbers.pyx"]))
def test_every_case_passes_on_aarch64(program, backend, here):
    for name in (program, "checks.pxi"):
        shutil.copy(FOLDER / name, here)
    flags = ["--backend", backend, "--target", "aarch64-unknown-linux-gnu", "--sysroot", SYSROOT]
    pyrolith("build", program, *flags, python=None)
    origin, *lines = run(*QEMU, SUPPORT, program.partition(".")[0]).stdout.splitlines()
    assert origin == ".so" and lines and all(line.startswith("== ") for line in lines), "\n".join(lines)


@pytest.mark.skipif(not DEBUG_PYTHON, reason="needs a debug build of Python")
@pytest.mark.parametrize("program", PROGRAMS)
def test_leaks_nothing(program, tmp_path):
    assert run_cases(program, tmp_path, DEBUG_PYTHON, "--backend", "cranelift", options=["--leaks"]) == [".so"]


LIBRARY = {
    "shapes/__init__.py": "",
    "shapes/base.pxd": (
        "cdef int made\n"
        "cdef double twice(double x, int times=*)\n"
        "cdef inline int one(): return 1\n"
        "cdef class Base:\n    cdef public int size\n    cdef int measure(self)\n    cpdef report(self)\n"
    ),
    "shapes/base.pyx": (
        "cdef double twice(double x, int times=2): return x * times\n"
        "cdef class Base:\n"
        "    def __cinit__(self):\n        global made\n        made += 1\n"
        "    cdef int measure(self): return self.size\n"
        "    cpdef report(self): return self.measure()\n"
    ),
    "shapes/heir.pyx": (
        "from .base cimport Base, one, twice\n"
        "cimport shapes.base as base\n"
        "cdef class Heir(Base):\n"
        "    cdef object extra\n"
        "    cdef int measure(self): return Base.measure(self) + one()\n"
        "def use():\n"
        "    cdef Heir heir = Heir()\n"
        "    heir.size = 4\n"
        "    return heir.report(), twice(1.5), twice(1.5, 4), base.made\n"
    ),
}


@pytest.mark.parametrize("backend", BACKENDS)
def test_modules_cimport_from_each_other(here, backend):
    write(here, LIBRARY)
    pyrolith("build", "shapes", "--backend", backend)
    assert evaluate("from shapes.heir import use; print(use())") == "(5, 3.0, 6.0, 1)"


def test_a_module_that_was_built_from_other_declarations_is_refused_at_import(here):
    write(here, LIBRARY)
    pyrolith("build", "shapes")
    write(here, {"shapes/base.pxd": LIBRARY["shapes/base.pxd"].replace("int size", "double size, more")})
    write(here, {"shapes/heir.pyx": LIBRARY["shapes/heir.pyx"]})
    pyrolith("build", "shapes/heir.pyx")
    assert "differs from its declaration" in run(sys.executable, "-c", "import shapes.heir", status=1).stderr


def test_a_suffix_in_capitals_means_cython_too(here):
    write(here, {"loud.PYX": "cdef unsigned char wrapped = 255\nwrapped += 2\nvalue = wrapped\n"})
    pyrolith("build", "loud.PYX")
    assert evaluate("import loud; print(loud.value)") == "1"


def test_a_pxd_gives_types_to_python_source(here):
    write(
        here,
        {"sums.py": "def add(a, b=1):\n    return a + b\n", "sums.pxd": "cpdef unsigned char add(int a, int b=*)\n"},
    )
    pyrolith("build", "sums.py")
    assert evaluate("import sums; print(sums.add(255), sums.add(1, 2))") == "0 3"


def test_a_traceback_names_the_included_file(here):
    parts = {"parts/outer.pxi": 'include "inner.pxi"\n', "parts/inner.pxi": "\ncdef fail():\n    raise KeyError\n"}
    write(here, {"m.pyx": 'include "parts/outer.pxi"\nfail()\n', **parts})
    pyrolith("build", "m.pyx")
    report = run(sys.executable, "-c", "import m", status=1).stderr
    assert re.findall(r'File ".*?([a-z/]*\w+\.p[xy]\w)", line (\d+)', report.replace(f"{here}/", "")) == [
        ("m.pyx", "2"),
        ("parts/inner.pxi", "3"),
    ]


@pytest.mark.parametrize("changed", ["value.pxi", "value.h"])
def test_a_changed_dependency_is_seen(here, changed):
    source = 'include "value.pxi"\ncdef extern from "value.h":\n    enum: OTHER\nprint(VALUE + OTHER)\n'
    write(here, {"m.pyx": source, "value.pxi": "VALUE = 1\n", "value.h": "#define OTHER 1\n"})
    pyrolith("build", "m.pyx")
    write(here, {changed: (here / changed).read_text().replace("1", "5")})
    pyrolith("build", "m.pyx")
    assert evaluate("import m") == "6"


def test_a_modules_own_pxd_may_lie_in_an_include_folder(here):
    source = "cdef class A:\n    def __init__(self): self.v = 3\nprint(A().v)\n"
    write(here, {"p/__init__.py": "", "p/m.pyx": source})
    for kind, printed in ("int", "3"), ("double", "3.0"):
        write(here, {"inc/p/m.pxd": f"cdef class A:\n    cdef {kind} v\n"})
        pyrolith("build", "p/m.pyx", "-I", "inc", "--backend", "cranelift")
        assert evaluate("import p.m") == printed


def test_an_unknown_directive_in_the_header_is_a_warning(here):
    write(here, {"m.pyx": "# cython: boundcheck=False, warn.all=False, cdivision=True\n"})
    done = pyrolith("emit", "m.pyx", "--format", "tree")
    assert done.stderr.count("warning:") == 1 and "did you mean 'boundscheck'" in done.stderr
    assert "cdivision=True" in done.stdout and "warn.unused=False" in done.stdout


SOFT_KEYWORDS = """
import contextlib as as
cdef int await(int *as, int async): return as[0] + async
async def twice(it):
    async with it as as:
        return [2 * await x async for x in as]
async = 4
cdef int n = 2
with as.nullcontext([async for _ in "a"]) as as:
    print(await(&n, async=async), as, f"{async}")
"""


def test_as_async_and_await_can_be_names(here):
    write(here, {"m.pyx": SOFT_KEYWORDS})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "6 [4] 4"


OFFERS = """
cdef public api struct Point:
    double x, y
ctypedef public enum Mode:
    SLOW, FAST = 5
cdef public api int calls
cdef public api class Box [object BoxObject, type BoxType]:
    cdef public int size
@cname("scale_point")
cdef public api Point scale(Point point, Mode mode) noexcept:
    global calls
    calls += 1
    return Point(point.x * <int>mode, point.y * <int>mode)
"""
CLIENT = """
double use(PyObject *box) {
    double y = scale_point((struct Point){1, 2}, FAST).y;
    return y + 100 * calls + (Py_TYPE(box) == &BoxType) * 1000 * ((struct BoxObject *)box)->size;
}
"""
USE = "box = Box()\nbox.size = 3\nprint(use(box))\n"


@pytest.mark.parametrize("backend", BACKENDS)
def test_c_code_in_the_module_uses_its_public_header(here, backend):
    source = f"# distutils: sources = client.c\n{OFFERS}cdef extern from 'client.h':\n    double use(object)\n{USE}"
    write(here, {"m.pyx": source, "client.h": "double use(PyObject *);\n", "client.c": f'#include "m.h"\n{CLIENT}'})
    pyrolith("build", "m.pyx", "--backend", backend)
    assert evaluate("import m") == "3110.0"


def test_c_code_in_another_module_uses_the_api_header(here):
    source = "cdef extern from 'client.h':\n    double use(object)\n    int import_m() except -1\n"
    files = {"m.pyx": OFFERS, "client.h": f'#include "m_api.h"\n{CLIENT}'}
    write(here, files | {"other.pyx": f"{source}from m import Box\nimport_m()\n{USE}"})
    pyrolith("build", "m.pyx")
    pyrolith("build", "other.pyx")
    assert evaluate("import other") == "3110.0"


def test_a_header_that_was_written_by_hand_is_not_replaced(here):
    write(here, {"m.pyx": "cdef public int count\n", "m.h": "int mine;\n"})
    assert "m.h was not generated" in pyrolith("build", "m.pyx", status=2).stderr
    assert (here / "m.h").read_text() == "int mine;\n"


def test_locals_in_a_pxd_give_types(here):
    declared = "cimport cython\n@cython.locals(x=cython.uchar, y=cython.double)\ncpdef f(x)\n"
    write(here, {"m.py": "def f(x):\n    y = x\n    return y\n", "m.pxd": declared})
    pyrolith("build", "m.py")
    assert evaluate("import m; print(m.f(3))") == "3.0"


def test_threads_start_again_after_a_fork(here):
    for name in ("threads.pyx", "checks.pxi"):
        shutil.copy(FOLDER / name, here)
    pyrolith("build", "threads.pyx")
    check = "threads.case_iterations_run_on_distinct_threads()"
    assert evaluate(f"import os, threads; {check}; child = os.fork(); {check}; child and print(os.wait()[1])") == "0"


@pytest.mark.parametrize("python", PYTHONS, ids=lambda python: f"3.{minor_version(python)}")
def test_a_header_may_use_a_name_of_the_interpreters_internals(here, python):
    header = '"typedef unsigned long ULong; static ULong one(void) { return 1; }"'
    write(here, {"m.pyx": f"cdef extern from *:\n    {header}\n    unsigned long one()\nprint(one())\n"})
    pyrolith("build", "m.pyx", "--backend", "c", python=python)
    assert evaluate("import m", python) == "1"


def test_a_header_may_have_the_name_of_one_of_the_runtimes(here):
    write(here, {"m.pyx": 'cdef extern from "types.h":\n    enum: MINE\nprint(MINE)\n', "types.h": "#define MINE 7\n"})
    pyrolith("build", "m.pyx", "--backend", "c")
    assert evaluate("import m") == "7"


def test_in_emitted_c_the_items_of_a_member_may_have_a_type_that_its_header_does_not_name(here):
    source = (
        'cdef extern from *:\n    """typedef struct { struct { int pad; short off; } parts[3]; } Url;\n'
        '    typedef struct { int x, y; } Point; static Point points[2] = {{1, 2}, {3, 4}};"""\n'
        "    struct Part:\n        short off\n    ctypedef struct Url:\n        Part[3] parts\n"
        "    ctypedef struct Point:\n        int x, y\n    Point[2] points\n"
        "cdef Url url\ncdef int i\nfor i in range(3):\n    url.parts[i].off = i\n    url.parts[i].off += 5\n"
        "cdef Point *second = &points[1]\npoints[0] = points[1]\nsecond.x = 9\n"
        "print(url.parts[0].off, url.parts[2].off, points[0], points[1].x)\n"
    )
    write(here, {"m.pyx": source})
    pyrolith("emit", "m.pyx", "--format", "c", "-o", "m.c")
    include = evaluate("import sysconfig; print(sysconfig.get_path('include'))")
    run("cc", "-shared", "-fPIC", f"-I{include}", "m.c", "-o", "m.so")
    assert evaluate("import m") == "5 7 {'x': 3, 'y': 4} 9"


def test_a_member_may_have_a_type_that_its_header_does_not_name(here):
    source = (
        'cdef extern from *:\n    "typedef struct { struct { char on; } inner; } Outer;"\n'
        "    ctypedef struct Inner:\n        bint on\n    ctypedef struct Outer:\n        Inner inner\n"
        "cdef Outer outer\nouter.inner.on = True\nprint(outer.inner.on)\n"
    )
    write(here, {"m.pyx": source})
    pyrolith("build", "m.pyx")
    assert evaluate("import m") == "True"


@pytest.mark.parametrize("writer", ["pyrolith-0.1.0", "cython-3.3.2"])
def test_stored_pickles_load(here, writer):
    for name in ("pickled.pyx", f"{writer}.pickle"):
        shutil.copy(ROOT / "tests/stored" / name, here)
    pyrolith("build", "pickled.pyx", "--backend", "cranelift")
    start = f"import pickle; from pickled import *; stored = open('{writer}.pickle', 'rb').read()"
    assert evaluate(f"{start}; print(describe(pickle.loads(stored)) == describe(samples()))") == "True"
    if writer.startswith("cython"):
        # What is written is what Cython wrote, and so Cython loads it.
        assert evaluate(f"{start}; print(pickle.dumps(samples(), 2) == stored)") == "True"


def test_an_import_at_level_2_tries_the_package_first(here):
    source = "# cython: language_level=2\n{}import string, os\nfrom string import digits\nprint(digits)\n"
    files = {"p/old.pyx": source.format(""), "p/new.pyx": source.format("from __future__ import absolute_import\n")}
    write(here, {"p/__init__.py": "", "p/string.py": "digits = 'own'\n", **files})
    pyrolith("build", *files, "--backend", "cranelift")
    assert evaluate("import p.old, p.new") == "own\n0123456789"


def test_a_pxd_has_directives_of_its_own(here):
    inline = "cdef inline int rest(int a): return a % 3\n"
    source = "# cython: cdivision=True, c_string_encoding=default\ncimport plain, fast\ncdef int a = -1  # é\n"
    files = {"plain.pxd": inline, "fast.pxd": f"# cython: cdivision=True\n{inline}"}
    write(here, {"m.pyx": f"{source}print(a % 3, plain.rest(a), fast.rest(a))\n", **files})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "-1 2 -1"


UFUNCS = """
cimport cython
import numpy
@cython.ufunc
cdef (cython.floating, int) split(cython.floating x) noexcept nogil:
    "Parts."
    return x - <int>x, <int>x
@cython.ufunc
cdef tag(object name, long n):
    return name * (10 // n)
print([part.tolist() for part in split(numpy.array([1.5, 2.25])[::-1])], split.types, split.__doc__[-6:])
print(tag(numpy.array(["a", "b"], object), [5, 10]).tolist())
try:
    tag(None, [1, 0][::-1])
except ZeroDivisionError:
    print("raised")
"""


@pytest.mark.skipif(not importlib.util.find_spec("numpy"), reason="needs NumPy")
def test_a_c_function_becomes_a_ufunc(here):
    write(here, {"m.pyx": UFUNCS})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "[[0.25, 0.5], [2, 1]] ['f->fi', 'd->di'] Parts.\n['aa', 'b']\nraised"


@pytest.mark.skipif(not importlib.util.find_spec("greenlet"), reason="needs greenlet")
def test_a_greenlet_may_pause_in_a_profiled_c_function(here):
    source = (
        "# cython: profile=True\nimport greenlet\ncdef pause(): return greenlet.getcurrent().parent.switch()\n"
        "child = greenlet.greenlet(lambda: pause())\nchild.switch()\n"
        "print(child.gr_frame.f_code.co_name, child.gr_frame.f_back.f_lineno, child.switch(2))\n"
    )
    write(here, {"m.pyx": source})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "pause 4 2"


@pytest.mark.skipif(not importlib.util.find_spec("numpy"), reason="needs NumPy")
def test_numpy_declarations(here):
    source = (
        "cimport numpy as cnp\nimport numpy\ncnp.import_array()\n"
        "def trace(cnp.ndarray[cnp.float64_t, ndim=2] square):\n"
        "    return sum([square[i, i] for i in range(square.shape[0])]), square.ndim\n"
        "print(trace(numpy.eye(3)))\n"
    )
    write(here, {"m.pyx": source})
    pyrolith("build", "m.pyx")
    assert evaluate("import m") == "(3.0, 2)"


def test_numpy_arrays_of_every_layout(here):
    source = (
        "def total(const double[:, :] v): return sum([v[i, j] * (i + 1) for i in range(len(v)) for j in range(2)])\n"
        "def fill(double[:, ::1] v): v[:, :] = 1\n"
    )
    write(here, {"m.pyx": source})
    pyrolith("build", "m.pyx")
    trial = (
        "import m, numpy\n"
        "a = numpy.arange(4.0).reshape(2, 2); frozen = a.copy(); frozen.flags.writeable = False\n"
        "print(m.total(a), m.total(a.T), m.total(frozen), m.total(a[::-1]), m.total(a[:1]))\n"
        "m.fill(numpy.zeros((1, 3)).T)\n"
        "for wrong in frozen, a.T, a.astype('>f8'), a.astype('f4'), a[0]:\n"
        "    try: m.fill(wrong)\n"
        "    except ValueError: print('refused')\n"
    )
    assert evaluate(trial).split("\n") == ["11.0 10.0 11.0 7.0 1.0", *["refused"] * 5]


PRANGE = "from cython.parallel import prange\ndef f(int total):\n    for i in prange(9, nogil=True):\n"
# The fault is on the last line of each.
REFUSED = [
    ("cdef Missing x", "'Missing' is not a type"),
    ("cdef int x\ncdef double y\nx = y", "cannot convert 'double' to 'int'"),
    ("cdef int *p\nx = p", "cannot convert 'int *' to 'Python object'"),
    ("cdef int f(int a): return a\nf(1, 2)", "takes 1 arguments, not 2"),
    ("cdef void f():\n    return 1", "cannot return a value"),
    ("cdef f():\n    yield 1", "cannot yield"),
    ("def f(a, b):\n    cdef char *s = a + b", "temporary Python object"),
    ("def f(g):\n    cdef char *s = g()[0]", "temporary Python object"),
    ("def f(x):\n    with nogil:\n        x.append(1)", "needs the GIL"),
    ("cdef int g(): return 1\ncdef int f() nogil:\n    return g()", "needs the GIL"),
    ("def f(const int[:] v):\n    v[0] = 1", "const memoryview"),
    ("cdef struct S:\n    int a\ncdef S s\ns.b = 1", "has no member 'b'"),
    ("cdef class A:\n    cdef int f(self): return 1\ncdef class B(A):\n    cdef f(self): pass", "does not fit"),
    ("cdef class A(tuple): pass", "instances differ in size"),
    ("cdef class A:\n    def __init_subclass__(cls): pass", "cannot define '__init_subclass__'"),
    ("cimport cython\n@cython.callspec('__cdecl')\ncdef void __stdcall f(): pass", "cannot be both"),
    ("def f():\n    if 1:\n        cdef int x", "not allowed within a compound statement"),
    (f"{PRANGE}        total += i\n        last = total", "cannot be read within the loop"),
    (f"{PRANGE}        total += i\n        total *= i", "operators that do not go together"),
    ("cimport cython\ncdef cython.pymutex a, b\na = b", "a mutex cannot be copied"),
    ("from missing cimport x", "cannot find the file 'missing.pxd'"),
    ('include "missing.pxi"', "cannot find the file 'missing.pxi'"),
    ('\ncdef extern from "missing.h": pass', "missing.h"),
    ('cdef extern from "<stdio.h>":\n    int no_such_function()\nno_such_function()', "no_such_function"),
    ('cdef extern from "<time.h>":\n    struct tm:\n        int absent\ncdef tm t\nt.absent = 1', "absent"),
    ("from libcpp.vector cimport vector", "language = c++"),
    ("# distutils: language = fortran", "'c' or 'c++'"),
    ("# cython: boundscheck=maybe", "takes True or False"),
]


@pytest.mark.parametrize(("source", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_fault_is_reported_at_its_line(here, source, message):
    write(here, {"m.pyx": source + "\n"})
    said = pyrolith("build", "m.pyx", "--backend", "cranelift", status=1).stderr
    assert message in said.splitlines()[0] and f"m.pyx:{len(source.splitlines())}:" in said, said


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("cdef class A:\n @property\n def a(self): pass\n @a.setter\n def b(self, x): pass", 4, "name of its property"),
        ("cdef class A:\n @property\n @print\n def a(self): pass", 3, "cannot have another decorator"),
        ("cpdef f():\n def g(): pass", 1, "cannot define another function"),
    ],
)
def test_a_fault_of_a_definition_is_reported_at_its_head(here, source, line, message):
    write(here, {"m.pyx": source + "\n"})
    said = pyrolith("check", "m.pyx", status=1).stderr
    assert message in said and f"m.pyx:{line}:" in said, said


def test_a_fault_in_a_pxd_is_reported_there(here):
    write(here, {"m.pyx": "cimport other\n", "other.pxd": "\ncdef Missing x\n"})
    assert "other.pxd:2:" in pyrolith("check", "m.pyx", status=1).stderr


def test_a_definition_must_match_its_pxd(here):
    write(here, {"m.pyx": "\ncdef int f(double x): return 0\n", "m.pxd": "cdef int f(int x)\n"})
    said = pyrolith("check", "m.pyx", status=1).stderr
    assert "does not match its declaration" in said and "m.pyx:2:" in said


def test_globals_are_released_at_exit(here):
    write(here, {"m.pyx": "log = open('log.txt', 'w')\ndef note(text): log.write(text)\n"})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    evaluate("import m; m.note('kept')")
    assert (here / "log.txt").read_text() == "kept"


TEAM_IN_A_THREAD_OF_C = """
from cython.parallel cimport prange
cdef extern from "<pthread.h>" nogil:
    ctypedef unsigned long pthread_t
    int pthread_create(pthread_t *, void *, void *(*)(void *) noexcept nogil, void *)
    int pthread_join(pthread_t, void **)
cdef long result
cdef void *work(void *place) noexcept nogil:
    cdef long i, total = 0
    for i in prange(1000, num_threads=2):
        total += i
    (<long *>place)[0] = total
    return NULL
cdef pthread_t thread
pthread_create(&thread, NULL, work, &result)
pthread_join(thread, NULL)
print(result)
"""


def test_a_team_starts_while_another_thread_keeps_the_gil(here):
    write(here, {"m.pyx": TEAM_IN_A_THREAD_OF_C})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "499500"


def mutated(text, generator):
    """Swaps a few words for others of the same text, which mostly keeps the syntax and breaks the types."""
    tokens = re.split(r"(\w+)", text)
    for _ in range(generator.randint(1, 3)):
        tokens[generator.randrange(1, len(tokens), 2)] = tokens[generator.randrange(1, len(tokens), 2)]
    return "".join(tokens)


@pytest.mark.parametrize("program", [name for name in PROGRAMS if name != "external.pyx"])
def test_a_mutated_program_is_compiled_or_refused(program, here):
    shutil.copy(FOLDER / "checks.pxi", here)
    generator = random.Random(program)
    for _ in range(12):
        write(here, {program: mutated((FOLDER / program).read_text(), generator)})
        done = pyrolith("emit", program, "--format", "ir", "--backend", "cranelift", status=None)
        assert done.returncode in (0, 1) and "internal error" not in done.stderr, done.stderr
