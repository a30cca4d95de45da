"""The exception that build scripts catch."""

from pyrolith import CompileError as CompileError

PyrexError = CompileError

# Build scripts lower this to see more warnings. Pyrolith shows all that it has.
LEVEL = 1
