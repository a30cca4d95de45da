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
    assert "-DPYL_LINKED_RUNTIME" in installed.run("python", "setup.py", "build_ext", "--inplace").stdout
    assert installed.evaluate(f"import pkg.fast as m; print({IS_NATIVE}, m.use(-7, 2))") == "True (-2, -3)"
    assert "own.c" not in installed.run("python", "setup.py", "build_ext", "--inplace").stdout, "nothing changed"


def test_the_cythonize_command_builds_in_place(here, installed):
    write(here, {"src/pkg/__init__.py": "", "src/pkg/m.pyx": "IF N > 1:\n    print 'level', N\n"})
    installed.run("cythonize", "-i", "-2", "-a", "-E", "N=2", "src/pkg/*.pyx")
    assert installed.evaluate("import pkg.m", cwd="src") == "level 2" and (here / "src/pkg/m.html").exists()


def test_the_cython_command_as_build_tools_run_it(here, installed):
    assert re.fullmatch(r"Cython version 3\.\d+\.\d+\n", installed.run("python", "-m", "cython", "-V").stdout)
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


CYTHONIZE = "from Cython.Build import cythonize; from Cython.Compiler import Options; from setuptools import *; "


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["cython", "m.pyx", "--embed"], "--embed"),
        (["cython", "--embed-positions", "m.pyx"], "--embed-positions"),
        (["python", "-c", CYTHONIZE + "cythonize('m.pyx', language='objc')"], "objc"),
        (["python", "-c", CYTHONIZE + "cythonize('m.pyx', np_pythran=True)"], "np_pythran"),
        (["python", "-c", CYTHONIZE + "Options.pre_import = 'os'; cythonize('m.pyx')"], "pre_import"),
        (["python", "-c", CYTHONIZE + "cythonize(Extension('m', ['m.pyx'], py_limited_api=True))"], "stable ABI"),
        (["python", "-c", CYTHONIZE + "cythonize(Extension('m', ['m.pyx'], [], [('Py_LIMITED_API', 3)]))"], "ABI"),
        (["python", "-c", "import pyximport; pyximport.install(reload_support=True)"], "reload_support"),
    ],
)
def test_an_unsupported_option_is_refused_by_name(here, installed, command, name):
    write(here, {"m.pyx": ""})
    done = installed.run(*command, status=None)
    last = done.stderr.splitlines()[-1]
    assert done.returncode and "Pyrolith does not support" in last and name in last and not list(here.glob("*.c"))


def test_an_empty_include_folder_is_the_current_one(here, installed):
    write(here, {"src/m.pyx": "from near cimport X\n", "near.pxd": "cdef enum:\n    X\n"})
    installed.run("python", "-c", CYTHONIZE + "cythonize(Extension('m', ['src/m.pyx'], include_dirs=['']))")
    assert (here / "src/m.c").exists()


def test_a_page_that_needs_a_later_header_does_not_stop_the_build(here, installed):
    write(here, {"m.pyx": "cdef extern from 'later.h':\n    int later()\nlater()\n"})
    assert "m.html was not written" in installed.run("cython", "-a", "m.pyx").stderr
    assert (here / "m.c").exists()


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


def build_in_place(here, installed, script, files):
    write(here, {"setup.py": CYTHONIZE + script, **files})
    installed.run("python", "setup.py", "build_ext", "--inplace")


DOCUMENTED = """# cython: embedsignature=True
"module"
from cpython.ref cimport PyObject
def f():
    ">>> 1"
    "second"
cpdef g():
    "g"
class Plain:
    "Plain"
cleared = []
cdef class Node:
    "Node"
    cdef public object other
    "other"
    def method(self):
        "method"
    property kept:
        "kept"
        def __get__(self): pass
    def __dealloc__(self):
        cleared.append(<PyObject *>self.other == NULL)
"""


def test_the_options_that_change_code(here, installed):
    script = "Options.docstrings = Options.clear_to_none = False; setup(ext_modules=cythonize('m.pyx'))"
    build_in_place(here, installed, script, {"m.pyx": DOCUMENTED})
    trial = (
        "import gc, m; from m import *; node = Node(); node.other = node; del node; gc.collect()\n"
        "print({it.__doc__ for it in (m, f, g, Plain, Node, Node.other, Node.method)}, Node.kept.__doc__, cleared)\n"
        "print(*m.__test__.values())"
    )
    assert installed.evaluate(trial) == "{None} kept [True]\n>>> 1"


def test_the_defaults_of_directives_can_be_read_and_set(here, installed):
    script = (
        "defaults = Options.get_directive_defaults(); assert defaults['cdivision'] is False\n"
        "defaults['cdivision'] = True; Options.default_options['language_level'] = 2\n"
        "setup(ext_modules=cythonize('m.pyx'))"
    )
    build_in_place(here, installed, script, {"m.pyx": "def f(int a):\n    print a // 2\n"})
    assert installed.evaluate("import m; m.f(-7)") == "-3"


def test_patterns_with_braces_and_a_hook_that_makes_the_extensions(here, installed):
    write(here, {f"{name}.pyx": "" for name in ("one", "two", "three")})
    trial = (
        "from Cython.Build.Dependencies import default_create_extension as create\n"
        "hook = lambda template, given: create(template, given | {'libraries': [given['sources'][0]]})\n"
        "modules = ['{one,tw{o,ice}}.pyx', Extension('two', ['two.pyx', 'x.c'])]\n"
        "made = cythonize(modules, quiet=True, create_extension=hook)\n"
        "print([(it.name, it.sources, it.libraries) for it in made])"
    )
    expected = "[('one', ['one.c'], ['one.pyx']), ('two', ['two.c', 'x.c'], ['two.pyx'])]"
    assert installed.evaluate(CYTHONIZE + trial) == expected


def test_a_change_to_how_signatures_are_embedded_is_warned_of(here, installed):
    write(here, {"m.pyx": ""})
    trial = (
        "import warnings; from Cython.Compiler.AutoDocTransforms import EmbedSignature\n"
        "EmbedSignature._embed_signature = lambda self, signature, docstring: signature\n"
        "with warnings.catch_warnings(record=True) as seen: cythonize('m.pyx', quiet=True)\n"
        "print(any('EmbedSignature' in str(it.message) for it in seen))"
    )
    assert installed.evaluate(CYTHONIZE + trial) == "True"


def test_compile_counts_errors(here, installed):
    write(here, {"good.pyx": "cdef public int n\n", "bad.pyx": "cdef Missing x\n"})
    trial = (
        "from Cython.Compiler.Main import compile, parse_command_line\n"
        "options, sources = parse_command_line(['-3', 'good.pyx', 'bad.pyx'])\n"
        "good = compile('good.pyx', output_file='other.c')\n"
        "print(compile(sources, options).num_errors, good.num_errors, good.c_file[-7:], good.h_file[-7:])"
    )
    assert installed.evaluate(trial) == "1 0 other.c other.h" and (here / "good.c").exists()


def test_a_subclass_of_old_build_ext_asks_for_the_c(here, installed):
    script = (
        "from Cython.Distutils.old_build_ext import old_build_ext\n"
        "class Own(old_build_ext):\n"
        "    def build_extensions(self):\n"
        "        [it] = self.extensions\n"
        "        it.sources = self.cython_sources(it.sources, it)\n"
        "        assert it.sources == ['m.c']\n"
        "        self.build_extension(it)\n"
        "setup(ext_modules=[Extension('m', ['m.pyx'])], cmdclass={'build_ext': Own})"
    )
    build_in_place(here, installed, script, {"m.pyx": "cdef int n = 7\nN = n\n"})
    assert installed.evaluate("import m; print(m.N)") == "7"


SHARER = """
NAME = __name__
cpdef enum Color:
    red
cdef class Box:
    cdef public double size
cdef int fail() except -1:
    raise KeyError
def use(double[:] items):
    try:
        fail()
    except KeyError as error:
        frame = error.__traceback__.tb_next.tb_frame
    return globals()["NAME"], frame.f_globals["NAME"], Box.__module__, sum(it * 2 for it in items)
"""


def test_modules_share_a_runtime_and_keep_their_own_globals(here, installed):
    encoded = "# cython: c_string_type=str, c_string_encoding=ascii\ndef echo(char *text): return text\n"
    files = {"p/__init__.py": "", "p/a.pyx": SHARER, "p/b.pyx": SHARER, "p/encoded.pyx": encoded}
    modules = "['p/*.pyx', Extension('p._shared', [])]"
    script = f"setup(packages=[], ext_modules=cythonize({modules}, shared_utility_qualified_name='p._shared'))"
    build_in_place(here, installed, script, files)
    assert (here / "p/a.c").stat().st_size < (here / "p/_shared.c").stat().st_size / 2
    trial = (
        "import array, pickle; from p import a, encoded, b\n"
        "for m in a, b: print(*m.use(array.array('d', [1, 2])), type(pickle.loads(pickle.dumps(m.Box()))) is m.Box)\n"
        "print(encoded.echo('text'))"
    )
    assert installed.evaluate(trial) == "p.a p.a p.a 6.0 True\np.b p.b p.b 6.0 True\ntext"
    installed.run("cython", "--generate-shared=one/_shared.c")
    installed.run("cython", "generate-shared", "two/_shared.c")
    assert (here / "one/_shared.c").read_text() == (here / "two/_shared.c").read_text()
    next(here.glob("p/_shared.*.so")).unlink()
    write(here, {"p/_shared.py": ""})
    assert "rebuild them together" in installed.run("python", "-c", "import p.a", status=1).stderr


def test_cpp_modules_use_a_shared_runtime_in_c(here, installed):
    source = "from libcpp.vector cimport vector\ndef last(vector[int] items): return items.back()\n"
    files = {"a.pyx": "# distutils: language = c++\n" + source, "b.pyx": source}
    modules = "['a.pyx', Extension('b', ['b.pyx'], language='c++'), Extension('shared', [])]"
    script = f"setup(ext_modules=cythonize({modules}, shared_utility_qualified_name='shared'))"
    build_in_place(here, installed, script, files)
    assert installed.evaluate("import a, b; print(a.last([1, 2]), b.last([3]))") == "2 3"
    assert sorted(path.name for path in here.glob("*.c*") if path.suffix != ".so") == ["a.cpp", "b.cpp", "shared.c"]
