# cython: language_level=2, c_string_type=str, c_string_encoding=ascii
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
