"""Turns the Cython sources of setuptools' extensions into C."""

from typing import Any

from Cython.Build.Dependencies import cythonize as cythonize


def __getattr__(name: str) -> Any:
    if name != "build_ext":
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    from Cython.Distutils import build_ext

    return build_ext
