"""The functions of `numbers`, with typedefs of a header that only the C compiler is given."""

import functools
import re

from . import numbers, values
from .code import Code

NAMES = {
    "unsigned char": "byte_t",
    "short": "half_t",
    "unsigned int": "word_t",
    "long long": "offset_t",
    "float": "single_t",
    "double": "real_t",
}
HEADER = values.HEADER + 'cdef extern from "typedefs.h":\n'
HEADER += "".join(f"    ctypedef {real} {name}\n" for real, name in NAMES.items())
TYPE = re.compile(rf"(?<![\w.])(?<!signed )(?<!long )({'|'.join(NAMES)})\b(?!\(| complex)")


def renamed(part):
    if isinstance(part, Code):
        return Code(part.sort, renamed(part.template), *map(renamed, part.parts))
    return TYPE.sub(lambda found: NAMES[found[1]], str(part))


@functools.cache
def with_typedefs(family):
    def generate(dice, serial):
        code, calls = family(dice, serial)
        return renamed(code), calls

    return generate


FAMILIES = [with_typedefs(family) for family in numbers.FAMILIES]
