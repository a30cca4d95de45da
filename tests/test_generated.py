"""A sample of the generated programs. `generated/compare.py` runs any number of them."""

import itertools

import pytest
from generated.compare import first_difference
from harness import BACKENDS, PYTHONS

SETTINGS = [*itertools.product(PYTHONS[:1], BACKENDS), *itertools.product(PYTHONS[1:], BACKENDS[:1])]


@pytest.mark.parametrize(("python", "backend"), SETTINGS)
def test_generated_programs_behave_as_interpreted(python, backend):
    first = 1000 * SETTINGS.index((python, backend))
    report = first_difference(range(first, first + 50), ["--backend", backend], python)
    assert report is None, report
