# cython: language_level=2, c_string_type=str, c_string_encoding=ascii
pass
from __future__ import with_statement
import io

include "checks.pxi"

IF UNAME_SYSNAME == "Linux":
    DEF SYSTEM = "linux"
ELSE:
    this is not checked


def case_python_2():
    cdef int seven = 7
    stream = io.StringIO()
    print >>stream, "a", 1
    try:
        raise KeyError, "key"
    except KeyError, error:
        pass
    same(error.args, ("key",))
    del error
    same([stream.getvalue(), seven / 2, 017, `1`, 1 <> 2, list(xrange(2)), unicode is str], ["a 1\n", 3, 15, "1", True, [0, 1], True])


def echo(const char *text): return text


def case_strings_are_encoded_as_the_directives_say():
    same([echo("text"), echo(b"text"), SYSTEM], ["text", "text", "linux"])
    raises(UnicodeEncodeError, echo, u"\xe9")


def stopping():
    yield 1
    raise StopIteration


class Maker:
    def __init__(self, name, bases, members):
        self.name = name


def case_level_2():
    squares = [n * n for n in range(4)]
    same((n, squares, list(stopping()), [item for item in stopping()]), (3, [0, 1, 4, 9], [1], [1]))
    caught = [None]
    try:
        raise KeyError
    except KeyError, caught[0]:
        pass
    same(caught.pop(), KeyError())

    class Made:
        __metaclass__ = Maker

    names = {}
    exec ("value = " "5") in names
    same((Made.name, names["value"], 1L << 70 >> 69), ("Made", 5, 2))
    same((ur"\u0041\\u0041", r"\u0041"), (u"A\\\\u0041", "\\u0041"))


cdef enum Setting:
    """Names of C need not avoid Python's constants."""
    None, Some


DEF WORDS = "a-b".upper().split("-")[::-1]
DEF FACTS = (len(UNAME_MACHINE) > 0, 1 < 2 < 2, "b" in "abc", sum(range(5)), hex(ord("A")), divmod(7, 2), "".join(WORDS))


def case_forms_of_c():
    cdef long unsigned int wide = 2
    cdef long unsigned int *restrict place = &wide
    same((place[0], sizeof(char *[3]), <int>Some), (2, 24, 1))
    same(FACTS, (True, False, True, 10, "0x41", (3, 1), "BA"))
