"""Cython source beside C: headers, C files, `# distutils:` settings and linking."""

import itertools
import json
import re
import shutil
import sys
import sysconfig

import pytest
from harness import BACKENDS, ROOT, evaluate, pyrolith, run, write


def build_emitted(*flags, name="m", found=()):
    """Compiles a source as a build tool would, where only the C compiler gets the flags."""
    pyrolith("emit", f"{name}.pyx", "--format", "c", "-o", f"{name}.c", "-M", *found)
    run("cc", "-shared", "-fPIC", "-I", sysconfig.get_path("include"), *flags, f"{name}.c", "-o", f"{name}.so")


@pytest.mark.parametrize(
    ("name", "way"),
    [
        *itertools.product(["approximate", "frames"], [*BACKENDS, "emitted", "emitted with no header"]),
        *itertools.product(["braces"], [*BACKENDS, "emitted"]),
    ],
)
def test_every_case_passes(here, name, way):
    """Cython 3.3 passes these too."""
    shutil.copytree(ROOT / "tests/foreign", here, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/cython/checks.pxi", here)
    (here / "late").mkdir()
    shutil.move("approximate.h", "late")
    if way in BACKENDS:
        pyrolith("build", f"{name}.pyx", "-I", "late", "--backend", way)
    else:
        build_emitted(
            "-Ilate", "-Wformat", "-Werror=format-security", name=name, found=["-I", "late"] if way == "emitted" else []
        )
    cases = re.findall(r"^def (case_\w+)", (here / f"{name}.pyx").read_text(), re.MULTILINE)
    lines = run(sys.executable, ROOT / "tests/support.py", name).stdout.splitlines()
    assert cases and lines == [".so", *(f"== {case}" for case in cases)], "\n".join(lines)


@pytest.mark.parametrize("is_emitted", [False, True])
def test_the_items_of_a_member_need_no_name_in_c(here, is_emitted):
    source = """\
cdef extern from "url.h":
    struct part:
        short start
    struct url:
        part[3] parts
cdef url parsed
for i in range(3):
    parsed.parts[i].start = i + 5
print(parsed.parts[0].start, parsed.parts[2].start)
"""
    write(here, {"m.pyx": source, "late/url.h": "struct url { int n; struct { short size, start; } parts[3]; };\n"})
    if is_emitted:
        build_emitted("-Ilate")
    else:
        pyrolith("build", "m.pyx", "-I", "late")
    assert evaluate("import m") == "5 7"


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
        ("# distutils: sources = own.f90", "is not C, C++ or assembly"),
        ("# distutils: sources = bad.c", "the C compiler says"),
        ("# distutils: extra_compile_args = -fshort-wchar", "-fshort-wchar"),
        ("# distutils: libraries = nowhere", "nowhere"),
        ("cdef extern from 'nowhere.h':\n    pass", "m.pyx:1:1"),
        ("cdef extern from *:\n    int nowhere()\n\nnowhere()", "m.pyx:4:1"),
        ("cdef extern from *:\n    '#define OPEN() if (1) {'\n    void OPEN()\nOPEN()", "'OPEN' is no whole statement"),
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
@pytest.mark.parametrize(("flag", "expected"), [("-fno-openmp", "(0, 0, 1, 1)"), ("-O1", "(0, 3, 3, 3)")])
def test_own_c_sees_the_team_that_runs(here, is_emitted, flag, expected):
    write(here, {"m.pyx": f"# distutils: extra_compile_args = {flag}{OWN_OPENMP}", "late/team.h": TEAM_HEADER})
    if is_emitted:
        build_emitted("-Ilate", "-fopenmp", flag)
    else:
        pyrolith("build", "m.pyx", "-I", "late", "--backend", "cranelift")
    done = run(sys.executable, "-c", "import m; print(m.team()); m.fail()", status=1)
    assert done.stdout == expected + "\n" and "KeyError: 2" in done.stderr


@pytest.mark.parametrize(("target", "expected"), [("x86_64", "-56"), ("aarch64", "200")])
def test_plain_char_and_wchar_t_have_the_targets_sign(here, target, expected):
    source = "from libc.stddef cimport wchar_t\nprint(<char>200, (<char *>b'\\xc8')[0] + 0, <wchar_t>-1 < 0)\n"
    write(here, {"m.pyx": source})
    pyrolith("emit", "m.pyx", "--format", "c", "-o", "m.c", "--target", f"{target}-linux-gnu", python=None)
    run("cc", "-shared", "-fPIC", "-I", sysconfig.get_path("include"), "m.c", "-o", "m.so")
    assert evaluate("import m") == f"{expected} {expected} {target == 'x86_64'}"


def test_a_macro_may_hide_setjmp(here):
    source = """
from libc.setjmp cimport jmp_buf, longjmp
cdef extern from *:
    "#define CATCH(place) setjmp(place)"
    int CATCH(jmp_buf)
cdef jmp_buf place
def caught():
    cdef int outcome = CATCH(place)
    if not outcome:
        longjmp(place, 3)
    return outcome
"""
    write(here, {"m.pyx": source})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m; print(m.caught())") == "3"


def test_modules_pass_aggregates_as_c_does(here):
    declarations = (
        "cdef struct pair:\n    int first\n    double second\ncdef api pair scaled(pair given, double complex by)\n"
    )
    definition = (
        "cdef api pair scaled(pair given, double complex by):\n    return pair(given.first, given.second * by.imag)\n"
    )
    declarations += "cdef pair padded(pair given, object more=*, double last=*)\n"
    definition += "cdef pair padded(pair given, more=(), double last=7):\n    return pair(len(more), last)\n"
    client = '#include "a_api.h"\nstatic double use(void) { import_a(); '
    client += "return (scaled)((struct pair){1, 2}, 5 * 1.0i).second; }\n"
    user = "cimport a\ncdef extern from 'client.h':\n    double use()\nprint(a.scaled(a.pair(1, 2), 3j), use())\n"
    user += (
        "cdef a.pair p\nprint(a.padded(p).second, a.padded(p, [1] * 2).first, a.padded(p, last=3, more='x').second)\n"
    )
    write(here, {"a.pxd": declarations, "a.pyx": definition, "client.h": client, "b.pyx": user})
    for name in "ab":
        pyrolith("build", f"{name}.pyx", "--backend", "cranelift")
    assert evaluate("import b") == "{'first': 1, 'second': 6.0} 10.0\n7.0 2 3.0"


def test_capsules_have_cythons_names(here):
    shutil.copytree(ROOT / "tests/foreign", here, dirs_exist_ok=True)
    pyrolith("build", "signatures.pyx", "--backend", "cranelift")
    names = evaluate("from signatures import __pyx_capi__ as all\nfor key in sorted(all): print(key, all[key])")
    assert re.sub(r' <capsule object "(.*)" at .*', r": \1", names) + "\n" == (here / "signatures.txt").read_text()


SCATTERED = """
# distutils: sources = own.c
cdef extern int counted
cdef extern double scaled(double, int) except? -1
cdef extern from "first.h":
    packed struct tight:
        char tag
        int value
    ctypedef tight row_t[1]
    int value_of(row_t)
    ctypedef void *cells_t
cdef extern from *:
    "static const int middle = LATE;"
    int middle
cdef extern from "first.h":
    "#define LATE 5"
cdef row_t row
row[0].value = 4
print(counted, scaled(1.5, 2), middle, sizeof(row_t), sizeof(cells_t), value_of(<row_t><void *>row))
"""


def test_declarations_reach_c_as_in_cython(here):
    """One with no header gets a prototype, and verbatim C stands with its header."""
    header = "struct __attribute__((packed)) tight { char tag; int value; };\ntypedef struct tight row_t[1];\n"
    header += "typedef long cells_t[3];\n"
    header += "static DL_EXPORT(int) __stdcall value_of(row_t row) { return row->value; }\n"
    own = "int counted = 3;\ndouble scaled(double x, int by) { return x * by; }\n"
    write(here, {"m.pyx": SCATTERED, "first.h": header, "own.c": own})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "3 3.0 5 5 24 4"


NUMPY_MATH = """
cimport numpy.math as own
import numpy
def compared(double x, double y):
    found = own.spacing(x), own.deg2rad(x), own.rad2degl(x), own.logaddexp(x, y), own.logaddexp2(x, y), own.EULER
    names = numpy.spacing(x), numpy.deg2rad(x), numpy.rad2deg(x), numpy.logaddexp(x, y), numpy.logaddexp2(x, y)
    numpy.testing.assert_allclose(found, [*names, numpy.euler_gamma], rtol=1e-15)
for x in -2.5, 0.0, 700.0, -own.INFINITY:
    for y in x, 3.0, own.NAN:
        compared(x, y)
print(own.signbit(own.NZERO) != 0)
"""


def test_numpy_math_agrees_with_numpy(here):
    write(here, {"m.pyx": NUMPY_MATH})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert evaluate("import m") == "True"


def test_the_headers_that_are_at_hand_are_read_though_another_is_not(here):
    source = "cdef extern from 'late.h':\n    int late()\ncdef extern from 'near.h':\n    ctypedef double real_t\n"
    files = {"near.h": "typedef float real_t;", "late/late.h": "#define late() 2"}
    write(here, files | {"m.pyx": source + "cdef real_t x = 0.1\nprint(x == 0.1, late())\n"})
    build_emitted("-Ilate")
    assert evaluate("import m") == "False 2"


def test_a_pxd_defines_constants_and_cpdef_functions(here):
    pxd = (
        "cdef const float STEP = 0.5\ncpdef inline float stepped(float x, int count=1):\n    return x + count * STEP\n"
    )
    user = "from owner cimport STEP, stepped\nresults = STEP, stepped(2)\n"
    write(here, {"owner.pxd": pxd, "owner.pyx": "own = stepped(0)\n", "user.pyx": user})
    for name in ["owner", "user"]:
        pyrolith("build", f"{name}.pyx", "--backend", "cranelift")
    code = "import owner, user\nprint(owner.own, owner.stepped(1, count=4), user.results)"
    assert run(sys.executable, "-c", code).stdout == "0.5 3.0 (0.5, 2.5)\n"


GUARDED = {
    "state.h": "#include <setjmp.h>\ntypedef struct { int depth; jmp_buf place; } state_t;\n",
    "guard.h": """
static inline int entered(void) { return doubled(++state.depth); }
static inline int declared_by_c(void) { return 3; }
#define GUARD() (setjmp(state.place) ? -1 : entered())
#define ESCAPE() longjmp(state.place, 1)
""",
    "guard.pxd": """# cython: preliminary_late_includes_cy28=True
cdef extern from "state.h":
    ctypedef struct state_t:
        int depth
cdef extern from "guard.h":
    int GUARD()
    void ESCAPE()
cdef state_t state "state"
cdef int doubled "doubled"(int) noexcept
cdef int third()
""",
    "guard.pyx": """# cython: preliminary_late_includes_cy28=True
cdef extern from "guard.h":
    int third "declared_by_c"()
cdef int doubled(int number) noexcept:
    return 2 * number
print(GUARD())
""",
    "user.pyx": """
from guard cimport GUARD, ESCAPE, state, third
def run():
    outcome = GUARD()
    print(outcome, state.depth, third())
    if outcome > 0:
        ESCAPE()
run()
""",
}


@pytest.mark.parametrize("is_emitted", [False, True])
def test_a_late_header_uses_what_has_a_name_in_c(here, is_emitted):
    write(here, {f"late/{name}" if name.endswith(".h") else name: text for name, text in GUARDED.items()})
    for name in ["guard", "user"]:
        if is_emitted:
            build_emitted("-Ilate", name=name)
        else:
            pyrolith("build", f"{name}.pyx", "-I", "late", "--backend", "cranelift")
    assert evaluate("import user").splitlines() == ["2", "4 2 3", "-1 2 3"]


def test_emitted_c_compiles_with_the_assertions_of_its_macros(here):
    write(here, {"m.pyx": "cdef extern from *:\n    int PyUnicode_KIND(object)\nprint(PyUnicode_KIND('a'))\n"})
    build_emitted("-UNDEBUG")
    assert evaluate("import m") == "1"


def test_emitted_c_may_get_another_header_than_the_one_at_hand(here):
    source = "cdef extern from 'api.h':\n    int newer()\n    enum: VERSION\nprint(newer(), <char *>VERSION)\n"
    headers = {"old/api.h": "int older(void);", "new/api.h": '#define newer() 2\n#define VERSION "2.0"'}
    write(here, headers | {"m.pyx": source})
    build_emitted("-Inew", found=["-I", "old"])
    assert evaluate("import m") == "2 b'2.0'"


ASSERTIONS = """
cdef int count = 0
cdef bint counted() noexcept nogil:
    global count
    count += 1
    return True
with nogil:
    assert counted()
assert counted()
print(count)
"""


@pytest.mark.parametrize("is_emitted", [False, True])
@pytest.mark.parametrize(("flags", "count"), [([], "2"), (["-DCYTHON_WITHOUT_ASSERTIONS"], "0")])
def test_a_macro_leaves_assertions_out(here, is_emitted, flags, count):
    write(here, {"m.pyx": ASSERTIONS})
    if is_emitted:
        build_emitted(*flags)
    else:
        pyrolith("build", "m.pyx", "--backend", "cranelift", *flags)
    assert (evaluate("import m"), run(sys.executable, "-O", "-c", "import m").stdout) == (count, "0\n")


def test_what_a_pxd_has_said_of_a_name_stands(here):
    files = {
        "shop/__init__.py": "",
        "shop/kinds.pxd": "cdef class Kind:\n    cdef int size\ncdef int count(list)\n",
        "shop/kinds.pyx": "cdef class Kind: pass\ncdef int count(list items): return len(items)\n",
        "shop/parts/use.pxi": "from .kinds cimport count\n",
        "shop/m.pxd": "from .kinds cimport Kind\ncdef object Kind\ncdef str NAME\ncdef int N\ncdef object N\n",
        "shop/m.pyx": "include 'parts/use.pxi'\ncdef const char *NAME = 'a'\nN = True\n"
        "cdef Kind kind = Kind()\nprint(repr(NAME), N, kind.size, count([1]))\n",
    }
    write(here, files)
    pyrolith("build", "shop/kinds.pyx", "shop/m.pyx", "--backend", "cranelift")
    assert evaluate("import shop.m") == "'a' 1 0 1"


@pytest.mark.parametrize("is_emitted", [False, True])
def test_a_macro_may_give_a_jump_buffer(here, is_emitted):
    source = """\
from libc.setjmp cimport jmp_buf, longjmp, setjmp
cdef extern from "place.h":
    jmp_buf PLACE()
def jump():
    if setjmp(PLACE()):
        return "jumped"
    longjmp(PLACE(), 1)
print(jump())
"""
    write(
        here, {"m.pyx": source, "late/place.h": "#include <setjmp.h>\nstatic jmp_buf place;\n#define PLACE() place\n"}
    )
    if is_emitted:
        build_emitted("-Ilate")
    else:
        pyrolith("build", "m.pyx", "-I", "late")
    assert evaluate("import m") == "jumped"
