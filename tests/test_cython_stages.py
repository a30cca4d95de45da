"""What each stage of the Cython front end gives, as `emit --format tree` shows it."""

import re
import textwrap

import pytest
from harness import ROOT, pyrolith, write


def tree(here, source):
    write(here, {"m.pyx": textwrap.dedent(source)})
    return pyrolith("emit", "m.pyx", "--format", "tree").stdout


@pytest.mark.parametrize(
    ("written", "declared"),
    [
        ("cdef int f(long a): pass", "int f(long) except? -1"),
        ("cdef void f(double *a) noexcept nogil: pass", "void f(double *) noexcept nogil"),
        ("cdef char *f(int a[3]): pass", "char *f(int *) except? "),
        ("import cython\n@cython.cfunc\ndef f(a: cython.short) -> float: pass", "double f(short) except? -1.0"),
    ],
)
def test_declare_gives_signatures(here, written, declared):
    assert f"# function {declared}" in tree(here, written)


@pytest.mark.parametrize(
    ("body", "inferred"),
    [
        ("x = small", "short"),
        ("x = small; x = wide", "long"),
        ("x = small; x = real", "double"),
        ("y = &real; x = y", "double *"),
        ("x = view[0]", "float"),
        ("x = view[1:]", "float[:]"),
        ("x = real\n    for _ in range(3): y = x; x = y * 2", "double"),
    ],
)
def test_infer_finds_the_type_of_a_variable(here, body, inferred):
    found = tree(here, f"def f(short small, long wide, double real, float[:] view):\n    {body}\n")
    assert set(re.findall(r"<x: ([^>]*)>", found)) == {inferred}


def test_infer_leaves_an_integer_that_may_overflow_to_python(here):
    assert "<x: " not in tree(here, "def f(int a):\n    x = a\n    return x * x\n")


@pytest.mark.parametrize(("given", "chosen"), [("char", "int"), ("long", "long"), ("float", "double")])
def test_overload_chooses_the_nearest_specialisation(here, given, chosen):
    source = f"""
        ctypedef fused number:
            int
            long
            double
        cdef number same(number value): return value
        def f({given} value): return same(value)
    """
    assert re.findall(r"<Call same: (\w+)>", tree(here, source)) == [chosen]


def test_gil_reports_the_operation_that_needs_it(here):
    write(here, {"m.pyx": "def f(a):\n    cdef int n\n    with nogil:\n        n = 1\n        n = a\n"})
    said = pyrolith("check", "m.pyx", status=1).stderr
    assert re.findall(r"m\.pyx:(\d+)", said) == ["5"]
    assert "needs the GIL" in said


def test_the_manual_shows_what_the_stages_give(here):
    section = (ROOT / "docs/architecture.md").read_text().partition("## Cython source")[2]
    source, typed, lowered = re.findall(r"```\w+\n(.*?)```", section, flags=re.DOTALL)[:3]

    def plain(text):
        return re.sub(r"^ +| at \d+$", "", text, flags=re.MULTILINE)

    assert typed in plain(tree(here, source))
    assert lowered in plain(pyrolith("emit", "m.pyx", "--format", "ir", "--after", "lower").stdout)
