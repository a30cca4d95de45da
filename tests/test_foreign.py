"""Cython source beside C: headers, C files, `# distutils:` settings and linking."""

import json
import sys
import sysconfig

import pytest
from harness import BACKENDS, evaluate, pyrolith, run, write


def build_emitted(*flags):
    """Compiles `m.pyx` as a build tool would, where only the C compiler gets the flags."""
    pyrolith("emit", "m.pyx", "--format", "c", "-o", "m.c", "-M")
    run("cc", "-shared", "-fPIC", "-I", sysconfig.get_path("include"), *flags, "m.c", "-o", "m.so")


@pytest.mark.parametrize("backend", BACKENDS)
def test_distutils_settings(here, backend):
    header = "# distutils: sources = c/helper.c\n# distutils: include_dirs = c\n# distutils: define_macros = STEP=3\n"
    files = {"c/helper.h": "int next(int);\n", "c/helper.c": "int next(int x) { return x + STEP; }\n"}
    write(here, files | {"m.pyx": header + 'cdef extern from "helper.h":\n    int next(int)\nprint(next(1))\n'})
    pyrolith("build", "m.pyx", "--backend", backend)
    assert evaluate("import m") == "4"


LINKED = """
# distutils: extra_objects = third.o
from second cimport two
cdef extern from *:
    '''
    #include <stdlib.h>
    #include <unistd.h>
    int one(void), three(void);
    static void farewell(void) { (void)!write(1, "farewell", 8); }
    static int arrange(void) { return atexit(farewell); }
    static double real_quotient(double a, double b) { return __real__ (a / __builtin_complex(b, b)); }
    '''
    int one(), three(), arrange(), bits "__builtin_popcountll"(unsigned long long)
    double real_quotient(double, double)
print(one(), two(), three(), bits(0xF0F0), real_quotient(8, 2), arrange(), flush=True)
"""


@pytest.mark.parametrize(
    "arguments", ["-Llib -lone -Wl,-rpath,$ORIGIN/lib", '[-Llib, -lone, "-Wl,-rpath,$ORIGIN/lib"]']
)
def test_a_module_is_linked_as_the_c_compiler_would_link_it(here, arguments):
    second = "# distutils: libraries = two\n# distutils: library_dirs = far\n# distutils: runtime_library_dirs = far\n"
    second += 'cdef extern from *:\n    "int two(void);"\n    int two()\n'
    write(here, {"m.pyx": f"# distutils: extra_link_args = {arguments}{LINKED}", "second.pxd": second})
    outputs = {"one": "lib/libone.so", "two": "far/libtwo.so", "three": "third.o"}
    for number, (name, output) in enumerate(outputs.items(), 1):
        write(here, {output: ""})
        kind = "-c" if name == "three" else "-shared"
        run("cc", kind, "-fPIC", "-xc", "-", "-o", output, input=f"int {name}(void) {{ return {number}; }}")
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "1 2 3 8 2.0 0\nfarewell"


def test_an_argument_that_the_c_compiler_cannot_link_with_is_reported(here):
    write(here, {"m.pyx": "# distutils: extra_link_args = --no-such-option\n"})
    assert "--no-such-option" in pyrolith("build", "m.pyx", "--backend", "cranelift", status=2).stderr


SETTINGS = """\
# distutils: extra_compile_args = -Ifar -include first.h -DPAIR=1,2 -Werror -flto
# distutils: define_macros = GONE TEXT="a b"
# distutils: undef_macros = GONE
# distutils: sources = own.c
# distutils: export_symbols = offered
# distutils: name = m
cdef extern from "far.h":
    int SUM, IS_GONE
    const char *TEXT
print(SUM, IS_GONE, TEXT)
"""


@pytest.mark.parametrize("backend", ["cranelift", "c"])
def test_every_setting_reaches_the_c_compiler(here, backend):
    header = "#define ADD(a, b) a + b\n#define APPLY(x) ADD(x)\n#define SUM APPLY(PAIR) + FIRST\n"
    header += "#ifdef GONE\n#define IS_GONE 0\n#else\n#define IS_GONE 1\n#endif\n"
    # Python's headers, which declare `read`, do not come before a C file.
    own = "static int read = 7, unused;\nint offered(void) { return read; }\n"
    write(here, {"m.pyx": SETTINGS, "far/far.h": header, "first.h": "#define FIRST 10\n", "own.c": own})
    pyrolith("build", "m.pyx", "--backend", backend)
    assert evaluate("import ctypes, m; print(ctypes.CDLL(m.__file__).offered())") == "13 1 b'a b'\n7"


@pytest.mark.parametrize("command", ["check", "build"])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("# distutils: colour = red", "m.pyx:1:1"),
        ("# distutils: name = other", "--module-name other"),
        ("# distutils: np_pythran = True", "Pythran"),
        ("# distutils: sources = own.cpp", "neither C nor assembly"),
        ("# distutils: sources = bad.c", "the C compiler says"),
        ("# distutils: extra_compile_args = -fshort-wchar", "-fshort-wchar"),
        ("# distutils: libraries = nowhere", "nowhere"),
        ("cdef extern from 'nowhere.h':\n    pass", "m.pyx:1:1"),
        ("cdef extern from *:\n    int nowhere()\n\nnowhere()", "m.pyx:4:1"),
        ("cdef public int offered", "m.h was not generated"),
    ],
)
def test_check_refuses_what_a_build_does(here, command, source, message):
    write(here, {"m.pyx": source, "bad.c": "int", "m.h": "mine"})
    done = pyrolith(command, "m.pyx", "--backend", "cranelift", status=None)
    assert done.returncode in (1, 2) and message in done.stderr
    assert sorted(path.name for path in here.iterdir()) == ["bad.c", "m.h", "m.pyx"]


def test_a_tool_is_told_the_settings_even_if_a_header_is_missing(here):
    source = "# distutils: libraries = a, b\ncimport other\ncdef extern from 'late.h':\n    ctypedef int T\ncdef T x\n"
    write(here, {"m.pyx": source, "other.pxd": "# distutils: depends = c\n# distutils: sources = not_inherited.c\n"})
    message = json.loads(pyrolith("files", "m.pyx", "--message-format=json").stdout)
    assert message["settings"] == [["libraries", ["a", "b"]], ["depends", ["c"]]]


OWN_OPENMP = """
from cython.parallel cimport prange, threadid
cimport openmp
cdef extern from "team.h" nogil:
    int own_number(), own_most()
def team():
    cdef int i, differing = 0, highest = 0
    openmp.omp_set_num_threads(3)
    for i in prange(3, nogil=True, schedule="static", chunksize=1):
        differing += own_number() != threadid()
        highest += threadid()
    return differing, highest, own_most(), openmp.omp_get_max_threads()
def fail():
    cdef int i
    for i in prange(3, nogil=True, schedule="static", chunksize=1):
        if i == 2:
            with gil:
                raise KeyError(i)
"""
TEAM_HEADER = """
#ifdef _OPENMP
#include <omp.h>
#define own_number() omp_get_thread_num()
#define own_most() omp_get_max_threads()
#else
#define own_number() 0
#define own_most() 1
#endif
"""


@pytest.mark.parametrize("is_emitted", [False, True])
@pytest.mark.parametrize(("flag", "expected"), [("-O1", "(0, 0, 1, 1)"), ("-fopenmp", "(0, 3, 3, 3)")])
def test_own_c_sees_the_team_that_runs(here, is_emitted, flag, expected):
    write(here, {"m.pyx": f"# distutils: extra_compile_args = {flag}{OWN_OPENMP}", "late/team.h": TEAM_HEADER})
    if is_emitted:
        build_emitted("-Ilate", flag)
    else:
        pyrolith("build", "m.pyx", "-I", "late", "--backend", "cranelift")
    done = run(sys.executable, "-c", "import m; print(m.team()); m.fail()", status=1)
    assert done.stdout == expected + "\n" and "KeyError: 2" in done.stderr
