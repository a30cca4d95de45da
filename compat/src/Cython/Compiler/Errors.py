"""The exception that build scripts catch."""

from pyrolith import CompileError as CompileError
