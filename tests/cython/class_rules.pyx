"""Cython's rules for classes and for the objects that stand for functions."""
import weakref
from dataclasses import InitVar
from functools import total_ordering as ordered
from typing import Optional

cimport cython

include "checks.pxi"


cdef class Later


cdef class Silent:
    def __len__(self):
        pass

    def __contains__(self, item):
        return item


@cython.collection_type("sequence")
cdef class Row:
    def __len__(self):
        return 10

    def __getitem__(self, Py_ssize_t index):
        return index


def case_slots_have_their_c_types():
    row = <object>Row()
    same((len(Silent()), Silent().__contains__(2), row[-1]), (0, True, 9))


cdef class Later:
    __module__ = "elsewhere"
    limit: cython.int = 3

    @classmethod
    def kind(cls):
        return cython.typeof(cls)

    @classmethod
    def pick(cls, cython.floating value):
        return cls.__name__, cython.typeof(value)

    cdef own_class(self):
        return __class__


def case_class_bodies():
    names = [name for name in globals() if name in ("Later", "Silent")]
    same((names, Later.__module__, Later().__module__), (["Later", "Silent"], "class_rules", "elsewhere"))
    same((Later.limit, Later.kind(), Later().own_class()), (3, "type object", Later))
    same((<object>Later).pick["float"](1.5), ("Later", "float"))


@ordered
cdef class Rank:
    cdef int value

    def __init__(self, value):
        self.value = value

    def __ne__(self, Rank other):
        return self.value != other.value

    def __gt__(self, Rank other):
        return self.value > other.value


def case_an_order_is_derived_with_ne():
    for a, b in (1, 2), (2, 2), (3, 2):
        same((Rank(a) < Rank(b), Rank(a) <= Rank(b), Rank(a) >= Rank(b)), (a < b, a <= b, a >= b))


@cython.final
cdef class Guard:
    cdef double __enter__(self):
        return 2.5

    def __exit__(self, kind, error, traceback):
        return kind is KeyError


def case_a_manager_may_have_c_methods():
    with Guard() as value:
        raise KeyError
    same(value, 2.5)


cdef class Holder:
    cdef public int[:] items


cdef int[:] forgetful():
    pass


def case_an_unset_memoryview_is_not_none():
    holder = Holder()
    raises(AttributeError, getattr, holder, "items")
    holder.items = None
    same(holder.items, None)
    raises(TypeError, lambda: forgetful())


@cython.dataclasses.dataclass
cdef class Entry:
    size: cython.int
    scale: InitVar[cython.int] = 2

    def __post_init__(self, scale):
        assert self.scale == 0
        self.size *= scale


def case_a_dataclass_does_not_store_what_is_only_passed():
    same((Entry(4).size, Entry.__dataclass_fields__["size"].type), (8, "cython.int"))


cdef extern from *:
    ctypedef class builtins.BaseException [object PyObject, check_size ignore]:
        @property
        cdef inline int code(self):
            return (<object>self).args[0]

        @code.setter
        cdef inline int code(self, int value) except -1:
            (<object>self).args = (value,)
            return 0


def case_a_c_property_may_have_a_setter():
    cdef BaseException error = KeyError(0)
    error.code = 4
    error.code += 1
    same((<object>error).args, (5,))


cpdef enum Color:
    """Of a pen."""
    RED


@cython.embedsignature(True)
cdef class Pen:
    cdef public bint is_down
    """Whether it draws."""

    @property
    def width(self) -> float:
        return 1.0

    cpdef void move(self, const char *name, then=None):
        pass


@cython.embedsignature(True)
@cython.embedsignature.format("clinic")
@cython.binding(False)
cdef class Brush:
    def dip(self, int depth=1):
        """Wets it."""


cdef double half(long n, list rest):
    return n / 2


def case_docstrings():
    same((Color.__doc__, "RED" in globals()), ("Of a pen.", False))
    same((Pen.is_down.__doc__, Pen.width.__doc__), ("is_down: 'bool'\n\nWhether it draws.", "Pen.width: float"))
    same(getattr(Pen, "move").__doc__, "Pen.move(self, const char *name, then=None) -> void")
    same((Brush.dip.__text_signature__, Brush.dip.__doc__), ("($self, depth=1)", "Wets it."))
    cdef object wrapped = half
    same(wrapped.__doc__, "wrap(n: 'long', rest: list) -> float")


@cython.type_version_tag(False)
cdef class Untagged:
    pass


def case_the_version_tag_follows_its_directive():
    same([(<object>it).__flags__ >> 18 & 1 for it in (Brush, Untagged)], [1, 0])


ctypedef bint flag
ctypedef double ratio


def described(a: Optional[flag], b: ratio | None):
    return a, b, cython.typeof(a), cython.typeof(b)


def case_an_optional_number_is_its_python_type():
    same(described(None, None), (None, None, "bool object", "float object"))
    same(described(True, 0.5)[:2], (True, 0.5))


def as_tuple() -> tuple:
    cdef int[2] both = [1, 2]
    return both


def as_list(value) -> list:
    return value


def as_number(value) -> cython.int:
    return value


def counting(last) -> list:
    yield 1
    return last


def as_whole(double value) -> int:
    return value


cdef class Loose:
    @property
    def size(self) -> int:
        return "large"

    def __neg__(self) -> Loose:
        return NotImplemented


def case_special_methods_and_properties_may_return_anything():
    same((Loose().size, -Loose()), ("large", NotImplemented))


def case_a_python_type_binds_the_result_of_a_def():
    same((as_tuple(), as_list(None), as_number("one"), [*counting([])]), ((1, 2), None, "one", [1]))
    same(as_whole(2.5), 2)
    raises(TypeError, as_list, ())
    raises(TypeError, list, counting(2))


def in_dicts(a: {"ctype": "long int"}, b: {"type": list}, c: {"unit": "m"}):
    return cython.typeof(a), cython.typeof(b), cython.typeof(c)


def case_an_annotation_may_be_a_dict():
    same(in_dicts(1, [], 2), ("long", "list object", "Python object"))


def doubled(cython.numeric number):
    return 2 * number


def case_a_fused_function_has_the_attributes_of_a_function():
    function = globals()["doubled"]
    same([*function.__signatures__][:2], ["short", "int"])
    same((function.__kwdefaults__, function.__closure__, function.__annotations__), (None, None, {}))
    same(function.__code__.co_argcount, 1)
    assert function.__globals__ is globals() and weakref.ref(function)() is function
    same(function(1 << 20), 1 << 21)


def case_the_methods_for_pickle_keep_cythons_names_too():
    cdef object tagless = Untagged()
    same(tagless.__reduce_cython__(), tagless.__reduce__())
