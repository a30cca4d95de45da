"""Small rules that have no other home. Cython 3.3 passes these, where Python still has `Py_UNICODE`."""

import platform
import threading

cimport cython
from libc.stdint cimport int32_t, int64_t

include "checks.pxi"

cdef extern from "<stdarg.h>":
    ctypedef struct va_list:
        pass
    ctypedef struct type_name:
        pass
    type_name int_type "int"
    void va_start(va_list, int)
    int va_arg(va_list, type_name)
    void va_end(va_list)

EARLY = Late(2) + Late(3), Late(4).doubled


cdef class Late:
    cdef int value
    cdef double hidden

    def __init__(self, value=0):
        self.value, self.hidden = value, value / 2

    def __add__(self, Late other):
        return self.value + other.value

    @property
    def doubled(self):
        return 2 * self.value

    def plain(self):
        return "plain"

    alias = plain

    def __hash__(self):
        return 7

    def __eq__(self, other):
        return True

    cdef (int, int) pair(self, int second):
        return self.value, second

    cdef int added(self, int count, ...):
        cdef va_list rest
        cdef int total = self.value
        va_start(rest, count)
        for _ in range(count):
            total += va_arg(rest, int_type)
        va_end(rest)
        return total


cdef class Later(Late):
    cdef (int, int) pair(self, int second):
        return -self.value, second

    cdef int added(self, int count, ...):
        return -1


def case_a_class_has_its_methods_before_its_statement_runs():
    same((EARLY, Late().alias(), hash(Late())), ((5, 8), "plain", 7))


def case_methods_by_address_and_with_further_arguments():
    cdef Late it
    cdef (int, int) (*method)(Late, int) except *
    found = []
    for it in (Late(1), Later(1)):
        method = it.pair
        found.append((method(it, 2), it.added(2, 10, 20)))
    same(found, [((1, 2), 31), ((-1, 2), -1)])


def counted(int limit, list into):
    for number in range(limit):
        into.append((yield number))


async def awaited(double value):
    return value


async def streamed(unsigned int value):
    yield value


def case_a_generator_converts_its_arguments_at_the_call():
    raises(TypeError, counted, "a", [])
    raises(TypeError, counted, 1, ())
    raises(TypeError, awaited, None)
    raises(OverflowError, streamed, -1)
    seen = []
    numbers = counted(2, seen)
    raises(TypeError, counted(1, []).send, 1)
    same((next(numbers), numbers.send("a"), seen), (0, 1, ["a"]))
    raises(KeyError, counted(1, []).throw, KeyError())
    counted(1, []).close()
    same(raises(StopIteration, awaited(2).send, None).value, 2.0)
    same(raises(StopIteration, streamed(3).__anext__().send, None).value, 3)


cdef str place(int *address, int *other):
    match address:
        case NULL:
            return "nowhere"
        case found if found == other:
            return "there"
    return "elsewhere"


def case_patterns_see_c_values():
    cdef int first = 0, second = 0
    same([place(NULL, NULL), place(&first, &first), place(&first, &second)], ["nowhere", "there", "elsewhere"])
    match [Late(3)]:
        case [Late(value=2)]:
            raise AssertionError
        case [Late(value=1 | 3, hidden=half)]:
            same(half, 1.5)


cdef class Secret:
    cdef object content
    cdef int size

    def __init__(self, content, size):
        self.content, self.size = content, size


def opened(subject):
    match subject:
        case Secret(content=[first, *rest], size=1) if first:
            return first, rest
        case Secret(content=Secret(content={"key": found})):
            return found
        case [Secret(size=2, content=found) | Secret(size=3, content=[found])]:
            return found
        case Secret(size=4) | None:
            return "four"
    return "nothing"


def case_any_pattern_fits_a_private_attribute():
    subjects = [Secret([1, 2], 1), Secret([0], 1), Secret(Secret({"key": 5}, 0), 0), [Secret("a", 2)], [Secret("b", 3)]]
    same([opened(it) for it in subjects], [(1, [2]), "nothing", 5, "a", "nothing"])
    same([opened(it) for it in ([Secret([6], 3)], Secret(0, 4), None, 7)], [6, "four", "four", "nothing"])


BEFORE_ITS_CLASS = Aliased().first()


cdef class Aliased:
    def first(self):
        return 1

    second = first

    cdef int hidden(self):
        return 2

    def third(self, hidden=BEFORE_ITS_CLASS):
        return hidden + self.hidden()


def case_a_method_that_its_class_reads_exists_from_the_start():
    same((BEFORE_ITS_CLASS, Aliased().first(), Aliased().second(), Aliased().third()), (1, 1, 1, 3))


def takes_all(int first, second=2, *rest, named=3, **options):
    return first, second, rest, named, options


def case_calls_from_c_bind_every_kind_of_parameter():
    import functools

    # A partial calls as the interpreter does, and the joined name is not interned.
    same(functools.partial(takes_all, 1)(), (1, 2, (), 3, {}))
    same(functools.partial(takes_all, 1, 4, 5)(other=6, **{"".join(["na", "med"]): 7}), (1, 4, (5,), 7, {"other": 6}))
    same(functools.partial(takes_all, second=0)(first=8), (8, 0, (), 3, {}))
    for wrong in [functools.partial(takes_all), functools.partial(takes_all, 1, first=1)]:
        try:
            wrong()
        except TypeError:
            continue
        raise AssertionError("the call was accepted")


def case_a_comparison_is_inferred_as_an_object():
    cdef unsigned int one = 1
    is_less = one < 1
    is_more = one > 1
    copy = is_more
    same((is_less - one, copy - one), (-1, -1))


def case_wide_strings():
    cdef Py_UNICODE *text = u"w\u1234de"
    same((<object>text, text[1:], text[:2], len(text)), ("w\u1234de", "\u1234de", "w\u1234", 4))


def case_complex_arithmetic():
    cdef long complex whole = <object>4j
    cdef long double complex wide = 1 + 1j
    same(100 / whole == -25j, True)
    assert abs(<object>(wide ** wide) - (1 + 1j) ** (1 + 1j)) < 1e-12


def case_abs_of_a_signed_type_does_not_wrap():
    cdef int64_t least = -9223372036854775807LL - 1, small = -5
    cdef int32_t narrow = -2147483647 - 1
    same((abs(least), abs(narrow), abs(small) - 6), (2**63, 2**31, -1))
    small = abs(small)
    same(small, 5)


def starred(*items, **options):
    return cython.typeof(items), cython.typeof(options), [key for key in options.iterkeys()]


def case_inference():
    same(starred(a=1), ("tuple object", "dict object", ["a"]))
    try:
        {}[1]
    except (KeyError, IndexError) as error:
        same(cython.typeof(error), "LookupError object")
    made = FloatingPointError() if starred else OverflowError()
    for even in range(0, 4, 2):
        pass
    same((cython.typeof(made), cython.typeof(even)), ("ArithmeticError object", "long"))


def case_looser_dicts_and_constant_sets():
    cdef object pairs = [(1, 2)]
    cdef object table = {**pairs, 3: 4}
    same([pair for pair in table.iteritems()], [(1, 2), (3, 4)])
    assert frozenset((1, "a")) is frozenset(["a", 1, 1])


cdef volatile int signal = 0


def case_a_loop_sees_a_volatile_variable_change():
    global signal

    def send():
        global signal
        signal = 1

    signal = 0
    timer = threading.Timer(0.001, send)
    timer.start()
    with nogil:
        while not signal:
            pass
    timer.join()


DEF SYSTEM = (UNAME_NODENAME, UNAME_RELEASE)


def case_compile_time_names_of_the_system():
    same(SYSTEM, (platform.node(), platform.release()))
