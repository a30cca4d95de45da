"""`golden/PASS*.ir` is the functions of `golden/PASS*.py` after that pass. PYROLITH_TEST_BLESS=1 rewrites it."""

import os
import re

import pytest
from harness import ROOT, pyrolith

PASSES = "lower bound speculate shortcuts direct concatenate namespaces lend borrow fuse cleanup".split()


def functions(source, after):
    text = pyrolith("emit", source, "--format", "ir", "--after", after).stdout
    return re.sub(r" at \d+$", "", text[text.index("function @body1_") :], flags=re.MULTILINE)


@pytest.mark.parametrize("sample", [*PASSES, "speculate_loop", "speculate_fusion"])
def test_a_pass_gives_its_golden_text(sample):
    name = sample.partition("_")[0]
    source, golden = (ROOT / f"tests/golden/{sample}.{suffix}" for suffix in ("py", "ir"))
    found = functions(source, name)
    if os.environ.get("PYROLITH_TEST_BLESS"):
        golden.write_text(found)
    assert found == golden.read_text()
    if name != PASSES[0]:
        assert found != functions(source, PASSES[PASSES.index(name) - 1]), "the sample leaves the pass nothing to do"
