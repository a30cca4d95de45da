"""Cython's build interface, backed by Pyrolith."""

from typing import Any

# The release of Cython whose language Pyrolith compiles.
__version__ = "3.3.0"


def load_ipython_extension(shell: Any) -> None:
    from pyrolith._magic import register

    register(shell, "cython", "--cython")
