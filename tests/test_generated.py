"""Samples of the generated programs, loop nests and typed functions. The scripts in `generated/` run any number."""

import collections
import itertools
import shutil

import pytest
from generated import compare_typed, nests
from generated.compare import first_difference
from generated.typed.code import Case, Code, function, statement
from generated.typed.values import HEADER
from harness import BACKENDS, IS_THOROUGH, PYTHONS

SETTINGS = [
    *itertools.product(PYTHONS[:1], BACKENDS),
    *itertools.product(PYTHONS[1:], BACKENDS[:-1] if IS_THOROUGH else ["cranelift"]),
]


@pytest.mark.parametrize(("python", "backend"), SETTINGS)
def test_generated_programs_behave_as_interpreted(python, backend):
    first = 1000 * SETTINGS.index((python, backend))
    # A C compiler takes seconds for each program.
    count = 50 if IS_THOROUGH else {"cranelift": 30, "llvm": 12, "c": 3}[backend]
    report = first_difference(range(first, first + count), ["--backend", backend], python)
    assert report is None, report


@pytest.mark.parametrize("guards", ["0/1", "0/3", "1/3", "2/3", "5/11"])
def test_they_do_whichever_guards_miss(guards):
    report = first_difference(range(100_000, 100_030), ["--backend", "cranelift", "--fail-guards", guards])
    assert report is None, report


@pytest.mark.parametrize("backend", BACKENDS)
def test_generated_nests_behave_as_unoptimized(backend):
    first, remarks = 1000 * BACKENDS.index(backend), []
    report = nests.first_difference(range(first, first + 30), ["--backend", backend], remarks)
    assert report is None, report
    assert any("made once" in remark for remark in remarks)


# Each sample starts at the same seed, so those of one size share the oracle's work.
TYPED_SAMPLES = [
    ("numbers", 400, ["--backend", "cranelift"]),
    ("numbers", 80, ["--emitted"]),
    *[("numbers", 80, ["--backend", "llvm"])] * ("llvm" in BACKENDS),
    ("typedefs", 120, ["--emitted"]),
    ("objects", 36, ["--backend", "cranelift"]),
    *[("lifetimes", 12, ["--backend", "cranelift"])] * bool(shutil.which("g++")),
]


@pytest.mark.parametrize(("subject", "count", "options"), TYPED_SAMPLES)
def test_typed_functions_behave_as_under_cython(subject, count, options):
    tally = collections.Counter()
    report = compare_typed.first_difference(subject, range(count), options, tally)
    assert report is None, report
    assert tally["functions"] > 0.95 * count and tally["calls"] > 10 * tally["calls left out"], tally


def test_a_typed_function_that_differs_is_reduced():
    """Pyrolith alone is told to divide as C does."""
    a = Code("integer", "a")
    result = Code("integer", "{0} + {1}", Code("integer", "({0} * 3)", a), Code("integer", "({0} // 2)", a))
    body = [statement("a -= 2"), Code("fixed", "return {0}", result)]
    case = Case(0, function(["int a"], body, ["cpow"]), ("4", "-7"))
    options = ["--backend", "cranelift", "-X", "cdivision=True"]
    (found,) = compare_typed.compare([case], HEADER, options, collections.Counter())
    report = str(compare_typed.reduced(found, HEADER, options))
    assert report == "# seed 0\ndef f(int a, /):\n    pass\n    return (a // 2)\nf(-7): Cython -4, Pyrolith -3\n"
