"""Functions push no frame, and what the directives make of them."""

cimport cython

import pickle
import sys
import traceback
import warnings

include "checks.pxi"

OUTSIDE = {}
exec("def call(function, *arguments): return function(*arguments)", OUTSIDE)
call = OUTSIDE["call"]


def caller(): return sys._getframe().f_code.co_name
def through(): return caller()
def callers():
    yield caller()
def delegating():
    yield from callers()
    yield caller()


def case_the_nearest_frame_is_the_interpreters():
    same([call(through), call(lambda: caller()), call(list, delegating())], ["call", "call", ["call", "call"]])
    def warn(): warnings.warn("old", stacklevel=1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(warn)
    same(caught[0].filename, "<string>")


def divide(a, b): return a / b
def forever(depth): return forever(depth + 1)


def case_tracebacks_and_the_recursion_limit_remain():
    error = raises(ZeroDivisionError, divide, 1, 0)
    same([entry.name for entry in traceback.extract_tb(error.__traceback__)], ["raises", "divide"])
    raises(RecursionError, forever, 0)


class Base:
    def name(self): return "base"


class Heir(Base):
    def name(self): return super().name() + " heir"


def case_builtins_that_would_look_at_the_frame():
    same((Heir().name(), (lambda x: locals())(1), (lambda x: eval("x + 1"))(1)), ("base heir", {"x": 1}, 2))


def rebinds(first, second):
    first = [first]
    return first, lambda: second


def case_arguments_are_lent():
    marker = object()
    before = sys.getrefcount(marker)
    for _ in range(3):
        call(rebinds, marker, marker)
        rebinds(second=marker, first=marker)
    same(sys.getrefcount(marker), before)


@cython.binding(False)
def unbound(*arguments, **keywords):
    "Text."
    return arguments, keywords


class Holder:
    method = unbound


def case_binding():
    same((Holder().method(1, b=2), unbound.__doc__, repr(unbound)), (((1,), {"b": 2}), "Text.", "<built-in function unbound>"))


@cython.iterable_coroutine(True)
async def iterable(): return 3
def drives():
    yield (yield from iterable())


def case_iterable_coroutine():
    same(list(drives()), [3])


@cython.freelist(2)
cdef class Recycled:
    cdef public int count
    cdef public object item


class Larger(Recycled): pass


def case_a_recycled_instance_starts_anew():
    for _ in range(3):
        made = [kind() for kind in (Recycled, Larger) * 3]
        same({(it.count, it.item) for it in made}, {(0, None)})
        for it in made:
            it.count, it.item = 1, [2]


cdef extern from *:
    """
    #define exchange(a, b) do { double kept = a; a = b; b = kept; } while (0)
    """
    void exchange(...)


def case_a_macro_assigns_to_its_arguments():
    cdef double first = 1
    cdef double[2] rest = [2, 3]
    exchange(first, rest[1])
    same((first, rest), (3.0, [2.0, 1.0]))


def label(self, int width=4): return self.text.ljust(width, ".")


class Tag:
    text = "ab"
    show = label


def case_a_function_binds_by_default():
    same(Tag().show(), "ab..")


class Token:
    def __reduce_ex__(self, protocol): return self.__reduce__()
    def __reduce__(self): return Tag, ()


def case_a_method_whose_callee_reads_a_global_is_first_called_from_c():
    assert type(pickle.loads(pickle.dumps(Token()))) is Tag


def gather(*arguments, key=None):
    return arguments


def case_a_tuple_of_arguments_is_not_copied():
    arguments = tuple(range(3))
    assert gather(*arguments) is arguments and gather(*arguments, key=1) is arguments
    raises(TypeError, lambda: gather(*arguments, other=1))


def case_a_dict_display_adds_each_item_at_once():
    seen = []
    raises(TypeError, lambda: {seen: 1, seen.append(2): 3})
    same(seen, [])


def case_new_syntax_works_on_every_interpreter():
    width = 4
    template = t"a{width!r:>{width}}" + t"b"
    same((template.strings, template.interpolations[0].format_spec, template.values), (("a", "b"), ">4", (4,)))
    same(repr(list(t"{width}")), "[Interpolation(4, 'width', None, '')]")
    same([*row for row in ([1], [2, 3])], [1, 2, 3])
