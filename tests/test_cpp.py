"""C++ in Cython source. Each program in `cpp/` asserts its own results, in functions named `case_*`."""

import re
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import BACKENDS, ROOT, needs, pyrolith, run, write

pytestmark = needs("g++")

FOLDER = ROOT / "tests/cpp"
HEAD = "# distutils: language = c++\nfrom libcpp.vector cimport vector\n"


def check_cases(program: str, folder: Path) -> None:
    cases = re.findall(r"^def (case_\w+)", (FOLDER / f"{program}.pyx").read_text(), re.MULTILINE)
    code = f"import {program}\n" + "".join(f"{program}.{case}()\n" for case in cases)
    assert cases
    run(sys.executable, "-X", "dev", "-c", code, cwd=folder)


@pytest.mark.parametrize(
    ("program", "backend"), [*(("objects", backend) for backend in BACKENDS), ("containers", "cranelift")]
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
    ("cdef cppclass Own:\n    int method()", "defined in Cython source"),
    ('cdef extern from "<algorithm>":\n    void f "std::sort"[T](T, T)\nf(1, 2)', "compiler says"),
]


@pytest.mark.parametrize(("source", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_fault_is_reported_at_its_line(here: Path, source: str, message: str) -> None:
    write(here, {"m.pyx": HEAD + source + "\n"})
    said = pyrolith("build", "m.pyx", "--backend", "cranelift", status=1).stderr
    assert message in said.splitlines()[0] and f"m.pyx:{2 + len(source.splitlines())}:" in said, said


@pytest.mark.parametrize("program", ["objects", "containers"])
def test_emitted_cpp_needs_no_header_until_it_is_compiled(program: str, here: Path) -> None:
    shutil.copy(FOLDER / f"{program}.pyx", here)
    pyrolith("emit", "--format", "c", f"{program}.pyx", "-o", "emitted.cpp")
    folders = [f"-I{folder}" for folder in (FOLDER, sysconfig.get_path("include"))]
    run("g++", "-shared", "-fPIC", *folders, "emitted.cpp", "-o", f"{program}.so")
    check_cases(program, here)


def test_the_example_wraps_its_class(here: Path) -> None:
    shutil.copytree(ROOT / "examples/wrapping-cpp", here, dirs_exist_ok=True)
    pyrolith("build", "tally.pyx", "--backend", "cranelift")
    code = "from tally import Tally\nt = Tally()\nfor word in 'aéa': t.add(word)\nprint(t['a'], t.as_dict())\nt['z']"
    done = run(sys.executable, "-X", "utf8", "-c", code, cwd=here, status=1)
    assert done.stdout == "2 {'a': 2, 'é': 1}\n" and "KeyError" in done.stderr
