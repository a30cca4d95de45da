"""A sample of the generated programs and loop nests. The scripts in `generated/` run any number of them."""

import itertools

import pytest
from generated import nests
from generated.compare import first_difference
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
