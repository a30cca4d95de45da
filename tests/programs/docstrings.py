"""What `python -O` and `-OO` drop."""

from support import attempt, note


class Documented:
    """Of a class.

    Indented.
    """

    def method(self):
        """Of a method."""


def case_docstrings():
    code = Documented.method.__code__
    print(repr(__doc__), repr(Documented.__doc__), Documented.method.__doc__, code.co_flags, list(vars(Documented)))


def case_assertions():
    def checked():
        assert note(0), note("message")
        return __debug__

    attempt(checked)
