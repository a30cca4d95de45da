"""What Python 3.15 added: unpacking in comprehensions, and lazy imports."""

import sys

from support import each

lazy import colorsys
lazy from string import digits

WAS_LOADED_EARLY = "colorsys" in sys.modules


def case_unpacking_in_comprehensions():
    each(lambda rows: ([*row for row in rows], {*row for row in rows}, list(*row for row in rows)), [[[1], (2,)], [1]])
    each(lambda rows: {**row for row in rows}, [[{1: 2}, {1: 3, 4: 5}], [1]])


def case_lazy_imports():
    print(WAS_LOADED_EARLY, colorsys.__name__, digits, type(globals()["digits"]))
