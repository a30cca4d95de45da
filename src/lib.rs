//! Pyrolith compiles Python source into CPython extension modules.
