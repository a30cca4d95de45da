"""Virtual environments, for the tests that need Pyrolith as pip installs it."""

import os
import sys
import sysconfig
from pathlib import Path

import pytest
from harness import PYROLITH, run

WHEELHOUSE = Path(PYROLITH).parent.parent / "wheelhouse"
# Of the module `m`.
IS_NATIVE = "type(m.__spec__.loader_state).__name__ == 'compiled_body'"

needs_wheels = pytest.mark.skipif(not WHEELHOUSE.is_dir(), reason="needs the wheels of scripts/wheelhouse")


class Environment:
    """Its pip sees the wheelhouse and no index."""

    def __init__(self, folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.programs = folder / "bin"
        self.packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
        self.variables = {
            "PATH": os.pathsep.join([str(self.programs), os.path.dirname(sys.executable), os.environ["PATH"]]),
            "VIRTUAL_ENV": folder,
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": WHEELHOUSE,
            "PIP_NO_CACHE_DIR": "1",
            "CFLAGS": "-O0",
        }

    def run(self, program, *arguments, env=None, **options):
        return run(program, *arguments, env=self.variables | (env or {}), **options)

    def pip(self, *arguments):
        return self.run(sys.executable, "-m", "pip", "--python", self.programs / "python", *arguments)

    def evaluate(self, code, **options):
        return self.run("python", "-c", code, **options).stdout.rstrip("\n")

    def borrow_tools(self):
        """Makes the packages of the tests' own environment importable."""
        (self.packages / "tools.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n")
