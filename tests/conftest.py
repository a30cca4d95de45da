import os

import pytest
from harness import ROOT

# Runtimes are slow to build, so the tests share a cache, which is not the user's.
os.environ.setdefault("PYROLITH_CACHE_DIR", str(ROOT / "target/test-cache"))


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty folder, which is the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
