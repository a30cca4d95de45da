import os
import signal
import sys

import pytest
from harness import ROOT
from installed import Environment

# Runtimes are slow to build, so the tests share a cache, which is not the user's.
os.environ.setdefault("PYROLITH_CACHE_DIR", str(ROOT / "target/test-cache"))
# Ninja and py-spy are installed beside the tests' interpreter.
os.environ["PATH"] += os.pathsep + os.path.dirname(sys.executable)
# A shell's background job ignores Ctrl-C, and would pass that on to the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty folder, which is the current one."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def empty(tmp_path_factory):
    """A virtual environment with nothing in it."""
    return Environment(tmp_path_factory.mktemp("empty"))


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """One that has both of our distributions, and the tools."""
    environment = Environment(tmp_path_factory.mktemp("installed"))
    environment.pip("install", "pyrolith-cython")
    environment.borrow_tools()
    return environment
