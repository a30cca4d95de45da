"""Pyrolith compiles Python source into CPython extension modules. `python -m pyrolith` runs its command line."""
