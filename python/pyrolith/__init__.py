"""Pyrolith compiles Python and Cython source into CPython extension modules.

`python -m pyrolith` runs its command line, and `%load_ext pyrolith` adds the `%%pyrolith` cell magic to IPython.
"""

from typing import TYPE_CHECKING

from pyrolith._compiler import CompileError, CompileWarning, Diagnostic, build
from pyrolith._import_hook import ImportHook, install_import_hook

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = ["CompileError", "CompileWarning", "Diagnostic", "ImportHook", "build", "install_import_hook"]


def load_ipython_extension(shell: "InteractiveShell") -> None:
    from pyrolith._magic import register

    register(shell, "pyrolith")
