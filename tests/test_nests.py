"""Typed loop nests: what is done to them, and that no choice of vectors or back end changes a result."""

import platform
import re

import pytest
from harness import BACKENDS, QEMU, SYSROOT, evaluate, pyrolith, run, write

needs_llvm = pytest.mark.skipif("llvm" not in BACKENDS, reason="needs LLVM")
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86_64")

SOURCE = """\
from cython.parallel import prange

def product(double[:, :] a, double[:, :] b, double[:, :] c):
    cdef Py_ssize_t i, j, k
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]

def carry(double[:] v):
    cdef Py_ssize_t i
    for i in range(1, v.shape[0]):
        v[i] += v[i - 1]

def scale(double[:, :] a, double by):
    cdef Py_ssize_t i, j
    for i in prange(a.shape[0], nogil=True, num_threads=2):
        for j in range(a.shape[1]):
            a[i, j] *= by

def total(double[::1] v):
    cdef Py_ssize_t i
    cdef double result = 0
    for i in range(v.shape[0]):
        result += v[i]
    return result
"""

TRIAL = """\
import array, m
def grid(rows, columns):
    flat = array.array("d", [1 / (n + 3) for n in range(rows * columns)])
    return memoryview(flat).cast("B").cast("d", (rows, columns))
def product(a, b, c, rows):
    for i in range(rows):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]
a, b, found, expected = grid(9, 21), grid(21, 77), grid(9, 77), grid(9, 77)
m.product(a, b, found); product(a, b, expected, 9)
assert found == expected
m.scale(found, 0.1)
assert found.tolist() == [[x * 0.1 for x in row] for row in expected.tolist()]
found, expected = grid(40, 40), grid(40, 40)
m.product(found, found, found); product(expected, expected, expected, 40)
assert found.tobytes() == expected.tobytes(), "overlapping views"
found, expected = grid(5, 77), grid(5, 77)
try: m.product(a, b, found)
except IndexError as error: print(error.__traceback__.tb_next.tb_lineno)
product(a, b, expected, 5)
assert found == expected, "the rows before the error"
"""


@pytest.fixture
def source(here):
    write(here, {"m.pyx": SOURCE})
    return "m.pyx"


def remarks(*arguments):
    said = pyrolith("build", "--remarks", *arguments).stdout
    found = {}
    for line, message in re.findall(r"^m.pyx:(\d+):\d+: remark: (.*)", said, re.MULTILINE):
        found[int(line)] = f"{found.get(int(line), '')} {message}"
    return found


@pytest.mark.parametrize("flags", [*(["--backend", backend] for backend in BACKENDS), ["--no-mlir"]], ids=" ".join)
def test_results_and_errors_are_those_of_the_written_order(source, flags):
    pyrolith("build", source, *flags)
    assert evaluate(TRIAL) == "8"


PAIRS = """\
def pairs(double[::1] mass, double[::1] out):
    cdef Py_ssize_t i, j
    cdef double total
    for i in range(out.shape[0]):
        total = 0
        for j in range(out.shape[0]):
            if i != j:
                total += mass[j]
        out[i] = total
"""

PAIRS_TRIAL = """\
import array, m
for masses, count in [(3, 3), (0, 1), (2, 3)]:
    out = array.array("d", [-1] * count)
    try: m.pairs(array.array("d", [1, 2, 4][:masses]), out)
    except IndexError: print("IndexError", end=" ")
    print(*out)
"""


def test_a_loop_that_skips_the_diagonal_loses_its_checks(here):
    write(here, {"m.pyx": PAIRS})
    said = "".join(remarks("m.pyx").values())
    assert "checks that are made once" in said
    assert "cannot be made before" not in said
    assert evaluate(PAIRS_TRIAL).splitlines() == ["6.0 5.0 3.0", "0.0", "IndexError -1.0 -1.0 -1.0"]


@needs_llvm
@needs_x86
def test_each_level_of_vectors_can_be_chosen_at_import(source):
    pyrolith("build", source)
    for level in ("sse2", "avx2", "avx512"):
        assert evaluate(TRIAL, env={"PYROLITH_CPU": level}) == "8"
    trial = "try: import m\nexcept ImportError as error: print(error)"
    assert "not 'mmx'" in evaluate(trial, env={"PYROLITH_CPU": "mmx"})


@needs_llvm
@needs_x86
def test_one_level_can_be_chosen_at_build(source):
    registers = {
        level: set(re.findall(r"%([xyz])mm", pyrolith("emit", source, "--format", "asm", "--cpu", level).stdout))
        for level in ("sse2", "avx2", "avx512")
    }
    assert registers == {"sse2": {"x"}, "avx2": {"x", "y"}, "avx512": {"x", "y", "z"}}
    assert "for x86_64, --cpu takes" in pyrolith("build", source, "--cpu", "neon", status=2).stderr


@needs_llvm
@pytest.mark.skipif(not SYSROOT, reason="needs a Python for aarch64")
def test_aarch64_gets_neon(source):
    target = ["--target", "aarch64-unknown-linux-gnu", "--sysroot", SYSROOT]
    assert "vectorised for neon" in pyrolith("build", source, "--remarks", *target, python=None).stdout
    assert run(*QEMU, "-c", TRIAL).stdout == "8\n"


@needs_llvm
def test_remarks_say_what_was_done_and_what_prevented_it(source):
    said = remarks(source)
    assert "made once" in said[5] and "vectorised" in said[5] and "interchanged" in said[5]
    assert "keeps its order" in said[12]
    assert "vectorised" in said.get(17, "") + said.get(18, "")
    assert "keeps its order" in said[24]


@needs_llvm
def test_reassociation_and_contraction_need_their_directives(source):
    assert "split among the lanes" in remarks(source, "-X", "float_reassociate=True")[24]
    assert evaluate("import array, m; print(m.total(array.array('d', range(1001))))") == "500500.0"
    fused = re.compile(r"\b(vfmadd|fmla)")
    assert not fused.search(pyrolith("emit", source, "--format", "asm").stdout)
    assert fused.search(pyrolith("emit", source, "--format", "asm", "-X", "float_contract=True").stdout)


def test_the_c_has_vector_kernels(source):
    assert "vector_size(32)" in pyrolith("emit", source, "--format", "c").stdout
    assert "vector_size" not in pyrolith("emit", source, "--format", "c", "--no-mlir").stdout


@needs_llvm
def test_the_kernels_can_be_shown_as_mlir(source):
    text = pyrolith("emit", source, "--format", "mlir").stdout
    assert all(dialect in text for dialect in ("affine.for", "vector<", "func.func"))
    assert "func.func" not in pyrolith("emit", source, "--format", "mlir", "--no-mlir").stdout
