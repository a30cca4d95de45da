"""C++ in Cython source. Each program in `cpp/` asserts its own results, in functions named `case_*`."""

import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from generated.typed.compilers import cython_folder
from harness import BACKENDS, ROOT, needs, pyrolith, run, write

pytestmark = needs("g++")

FOLDER = ROOT / "tests/cpp"
PROGRAMS = ["objects", "containers", "lifetimes", "own_classes", "lenient"]
HEAD = "# distutils: language = c++\nfrom libcpp.vector cimport vector\n"


def check_cases(program: str, folder: Path) -> None:
    cases = re.findall(r"^def (case_\w+)", (FOLDER / f"{program}.pyx").read_text(), re.MULTILINE)
    code = f"import {program}\n" + "".join(f"{program}.{case}()\n" for case in cases)
    assert cases
    run(sys.executable, "-X", "dev", "-c", code, cwd=folder)


@pytest.mark.parametrize(
    ("program", "backend"),
    [*(("objects", backend) for backend in BACKENDS), *((program, "cranelift") for program in PROGRAMS[1:])],
)
def test_every_case_passes(program: str, backend: str, here: Path) -> None:
    shutil.copytree(FOLDER, here, dirs_exist_ok=True)
    pyrolith("build", f"{program}.pyx", "--backend", backend)
    check_cases(program, here)


REFUSED = [
    ("cdef vector[object] v", "cannot be an argument of a template"),
    ("cdef vector[int] v\nv.shove(1)\ncdef vector[int*] p\np.shove()", "has no member 'shove'"),
    ("cdef vector[int] v\nv.push_back(1, 2, 3)", "no declaration of 'push_back'"),
    ("cdef vector[int*] v\nprint(v)", "cannot convert"),
    ("cdef cppclass Own:\n    Own(int)\nnew Own(1)", "is not defined in this module"),
    ("cdef int& f():\n    return 1 + 1", "a reference can be returned only"),
    ("from libcpp.string_view cimport string_view\ncdef string_view v = 'a'.encode()", "temporary Python object"),
    ("cdef vector[int] v\nif v: pass", "has no truth"),
    ("cdef vector[int] v\nprint(v is None)", "no identity"),
    ("cdef extern from *:\n    int f() except +nogil", "would name a handler"),
    ('cdef extern from "<algorithm>":\n    void f "std::sort"[T](T, T)\nf(1, 2)', "compiler says"),
]


@pytest.mark.parametrize(("source", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_fault_is_reported_at_its_line(here: Path, source: str, message: str) -> None:
    write(here, {"m.pyx": HEAD + source + "\n"})
    said = pyrolith("build", "m.pyx", "--backend", "cranelift", status=1).stderr
    assert message in said.splitlines()[0] and f"m.pyx:{2 + len(source.splitlines())}:" in said, said


@pytest.mark.parametrize("program", PROGRAMS)
def test_emitted_cpp_needs_no_header_until_it_is_compiled(program: str, here: Path) -> None:
    shutil.copy(FOLDER / f"{program}.pyx", here)
    pyrolith("emit", "--format", "c", f"{program}.pyx", "-o", "emitted.cpp")
    folders = [f"-I{folder}" for folder in (FOLDER, sysconfig.get_path("include"))]
    standard = ["-std=c++20"] * (program == "containers")
    run("g++", "-shared", "-fPIC", *standard, *folders, "emitted.cpp", "-o", f"{program}.so")
    check_cases(program, here)


def test_a_missing_compiler_is_named(here: Path) -> None:
    write(here, {"m.pyx": HEAD + "cdef vector[int] v\n"})
    said = pyrolith("check", "m.pyx", env={"CC": "no-such-compiler"}, status=None)
    assert said.returncode and "uses C++, so it needs a C++ compiler" in said.stderr, said.stderr


SHARED = {
    "maker.pxd": """\
from libcpp.map cimport map
from libcpp.string cimport string
from libcpp.vector cimport vector
ctypedef vector[string] Words
cdef cppclass Counter:
    int count
    int step(int by) noexcept
cdef Words repeated(string word, const map[int, vector[int]]& counts, size_t& total) except *
cdef Counter* new_counter() noexcept
cdef class Holder:
    cdef void fill(self, vector[int]& numbers)
    cdef vector[int] filled(self, vector[int] numbers)
""",
    "maker.pyx": """\
# distutils: language = c++
cdef cppclass Counter:
    int step(int by) noexcept:
        this.count += by
        return this.count
cdef Words repeated(string word, const map[int, vector[int]]& counts, size_t& total) except *:
    cdef Words words
    words.assign(counts.size(), word)
    (&total)[0] = words.size()
    return words
cdef Counter* new_counter() noexcept:
    return new Counter()
cdef class Holder:
    cdef void fill(self, vector[int]& numbers):
        numbers.push_back(7)
    cdef vector[int] filled(self, vector[int] numbers):
        self.fill(numbers)
        return numbers
""",
    "user.pyx": """\
# distutils: language = c++
from libcpp.vector cimport vector
from maker cimport Holder, new_counter, repeated
cdef size_t total = 0
cdef vector[int] numbers
cdef Holder holder = Holder()
holder.fill(numbers)
print(repeated(b"a", {1: [], 2: [3]}, total), total, new_counter().step(4), holder.filled(numbers), numbers)
""",
}


def build_with_cython(module: str) -> None:
    run(sys.executable, "-m", "cython", "-3", f"{module}.pyx", "--cplus", env={"PYTHONPATH": cython_folder()})
    run("g++", "-shared", "-fPIC", "-w", f"-I{sysconfig.get_path('include')}", f"{module}.cpp", "-o", f"{module}.so")


@pytest.mark.parametrize("by_cython", ["maker", "user"])
def test_objects_pass_to_and_from_a_module_of_cythons(by_cython: str, here: Path) -> None:
    write(here, SHARED)
    build_with_cython(by_cython)
    pyrolith("build", "user.pyx" if by_cython == "maker" else "maker.pyx", "--backend", "cranelift")
    assert run(sys.executable, "-c", "import user").stdout == "[b'a', b'a'] 2 4 [7, 7] [7]\n"


def test_an_optional_object_of_cythons_is_refused_at_import(here: Path) -> None:
    declared, defined = "cdef void f(vector[int] numbers=*)", "cdef void f(vector[int] numbers=[1]): pass"
    user = "from maker cimport f\nf()\n"
    write(here, {"maker.pxd": f"{HEAD}{declared}\n", "maker.pyx": f"{HEAD}{defined}\n", "user.pyx": HEAD + user})
    build_with_cython("maker")
    pyrolith("build", "user.pyx", "--backend", "cranelift")
    said = run(sys.executable, "-c", "import user", status=1).stderr
    assert "pyrolith" in said.splitlines()[-1].lower() and "maker.f" in said.splitlines()[-1], said


def test_public_functions_and_classes_are_in_the_header(here: Path) -> None:
    source = """\
cdef public cppclass Doubler:
    int apply(int number) noexcept:
        return 2 * number
cdef public vector[int] extended(const vector[int]& numbers, int& calls):
    cdef vector[int] more = numbers
    more.push_back(5)
    (&calls)[0] += 1
    return more
cdef extern from *:
    "int client();"
    int client()
print(client())
"""
    client = """\
#include <vector>
#include "m.h"
int client() {
    int calls = 0, last = extended({1}, calls).back();
    return Doubler().apply(last) + calls;
}
"""
    write(here, {"m.pyx": "# distutils: sources = client.cpp\n" + HEAD + source, "client.cpp": client})
    pyrolith("build", "m.pyx", "--backend", "cranelift")
    assert run(sys.executable, "-c", "import m").stdout == "11\n"


def test_the_example_wraps_its_class(here: Path) -> None:
    shutil.copytree(ROOT / "examples/wrapping-cpp", here, dirs_exist_ok=True)
    pyrolith("build", "tally.pyx", "--backend", "cranelift")
    code = "from tally import Tally\nt = Tally()\nfor word in 'aéa': t.add(word)\nprint(t['a'], t.as_dict())\nt['z']"
    done = run(sys.executable, "-X", "utf8", "-c", code, cwd=here, status=1)
    assert done.stdout == "2 {'a': 2, 'é': 1}\n" and "KeyError" in done.stderr
