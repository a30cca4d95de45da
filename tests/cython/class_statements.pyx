"""What a `cdef class` has before its statement has run, and while it runs."""

cimport cython

include "checks.pxi"

LIMIT = 5


def tagged(method):
    return lambda *arguments: ("tagged", method(*arguments))


def outcome(action):
    try:
        return action()
    except (AttributeError, TypeError) as error:
        return type(error).__name__


def survey():
    it = Early()
    return {
        "given": outcome(lambda: it.limited(3)),
        "left out": outcome(lambda: it.limited()),
        "mixed": outcome(lambda: it.mixed(second=3, third=4)),
        "mixed, left out": outcome(lambda: it.mixed(second=3)),
        "decorated": outcome(it.decorated),
        "twice": outcome(it.twice),
        "rebound": outcome(it.rebound),
        "read": outcome(lambda: it + 1),
        "alias": outcome(lambda: it.plus(1)),
        "conditional": outcome(it.conditional),
        "initializer": outcome(lambda: Made(4).value),
        "open": outcome(lambda: Open().method()),
        "ordered": outcome(lambda: Ordered(1) <= Ordered(2)),
        "reflected": outcome(lambda: 1 - Old()),
    }


BEFORE = survey()


cdef class Early:
    def limited(self, int limit=LIMIT):
        return limit

    def mixed(self, first=1, second=[LIMIT], *, third=LIMIT + 1, fourth=4):
        return first, second, third, fourth

    @tagged
    def decorated(self):
        return 1

    @tagged
    def twice(self):
        return 1

    @tagged
    def twice(self):
        return 2

    def rebound(self):
        return 1

    rebound = tagged(rebound)

    def __add__(self, other):
        return "added"

    plus = __add__

    if LIMIT:
        def conditional(self):
            return 1


cdef class Made:
    cdef public object value

    def __cinit__(self, value=LIMIT):
        self.value = value


cdef class Open:
    names = len(locals())

    def method(self):
        return 1


@cython.total_ordering
cdef class Ordered:
    cdef int value

    def __init__(self, value):
        self.value = value

    def __lt__(self, Ordered other):
        return self.value < other.value

    def __eq__(self, Ordered other):
        return self.value == other.value


@cython.c_api_binop_methods(True)
cdef class Old:
    def __sub__(left, right):
        return left


class Named:
    def __set_name__(self, owner, name):
        self.name = name


cdef class Colour:
    known = {}
    label = Named()
    LABEL = label.name
    FIRST = 1
    SECOND = Colour.FIRST + 1
    RED = Colour("red")

    def __init__(self, name):
        self.known[name] = self


def case_methods_exist_before_the_statement_without_what_it_adds():
    same(BEFORE, {
        "given": 3, "left out": "TypeError", "mixed": (1, 3, 4, 4), "mixed, left out": "TypeError", "decorated": 1,
        "twice": 1, "rebound": 1, "read": "added", "alias": "AttributeError", "conditional": 1, "initializer": 4,
        "open": 1, "ordered": True, "reflected": 1,
    })


def case_the_statement_adds_decorators_and_defaults():
    added = {
        "left out": 5, "mixed, left out": (1, 3, 6, 4), "decorated": ("tagged", 1), "twice": ("tagged", 2),
        "rebound": ("tagged", 1), "alias": "added",
    }
    same(survey(), BEFORE | added)
    same((Early.mixed.__defaults__, Early.mixed.__kwdefaults__), ((1, [5]), {"third": 6, "fourth": 4}))
    same(Made().value, 5)


def case_the_type_has_each_name_as_soon_as_it_is_bound():
    same((Colour.SECOND, Colour.LABEL, Colour.known), (2, "label", {"red": Colour.RED}))
