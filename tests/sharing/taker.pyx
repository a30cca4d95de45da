import gc
import weakref
from array import array

cimport giver
from giver cimport Counter, Holder, Mover, count_with, kept, point, spot, step

include "checks.pxi"


def numbers(*values):
    return array("d", values)


def square():
    return memoryview(numbers(1, 2, 3, 4)).cast("B").cast("d", (2, 2))


cdef class Last(Holder):
    cdef double first(self, double[:] values) noexcept nogil:
        return values[values.shape[0] - 1]


cdef class Back(Mover):
    cdef spot moved(self, spot start, step by, double[:] scale=None) noexcept nogil:
        start.x -= by[0]
        return start

    cpdef double complex turned(self, double complex z):
        return -Mover.turned(self, z)


def case_arguments():
    cdef double[:] values = numbers(1, 2, 4, 8)
    cdef double found
    with nogil:
        found = giver.total(values[::2])
    same((found, giver.chosen()(values)), (5.0, 15.0))
    same(giver.crowded(1, 2, values, 3, 4, 5, 6, 7, 8, square(), 9, 10), 11.0)
    same((giver.indirect(square()), giver.last(values)), (6.0, 8.0))


def case_results():
    global kept
    source = numbers(1, 2, 4)
    result = giver.tail(source)
    same((list(result), list(kept), result.base is source), ([2.0, 4.0], [2.0, 4.0], True))
    same((giver.tail(None) is None, list(giver.tail(None, source))), (True, [1.0, 2.0, 4.0]))
    raises(ValueError, lambda: giver.tail(numbers()))
    same(memoryview(giver.tail(kept.copy())).tolist(), [4.0])
    kept = None


def case_struct_items():
    cdef point[2] points = [point(1, 2), point(3, 4)]
    cdef point[:] both = points
    same(giver.boxed(both)[1], {"x": 3, "y": 4.0})


def case_attributes():
    cdef Holder holder
    for holder, first in ((Holder(), 2.0), (Last(), 4.0)):
        raises(AttributeError, getattr, holder, "values")
        holder.values = numbers(1, 2, 4)
        holder.values = holder.values[1:]
        holder.after, holder.table = 7, square()
        same(holder.report(), (first, 7, 4.0, [2.0, 4.0]))
        same((holder.first(holder.values), list(holder.swap(numbers(9))), holder.values[0]), (first, [2.0, 4.0], 9.0))


def case_items_last_as_long_as_a_slice():
    cdef Holder holder = Holder()
    for store in (lambda it: holder.swap(it), lambda it: (<object>holder).swap(it)):
        source, holder.values = numbers(1, 2), None
        watch = weakref.ref(source)
        store(source)
        del source
        gc.collect()
        part = holder.values[1:]
        holder = Holder()
        gc.collect()
        same((watch() is None, part[0]), (False, 2.0))
        part = None
        gc.collect()
        same(watch(), None)


def case_aggregates_in_methods():
    cdef Mover mover = Mover()
    cdef double[:] scale = numbers(10)
    cdef spot found = point(1, 2)
    cdef step by = (3, 4)
    with nogil:
        found = mover.moved(found, by, scale)
    same((found, mover.turned(2)), ({"x": 4, "y": 42.0}, 2j))
    same((Back().report()[0], Back().report()[1].imag), ({"x": -2, "y": 2.0}, -1.0))


cdef class Failing(Counter):
    cdef int count(self, int number):
        raise IndexError(number)


def case_a_method_with_no_clause_may_fail_with_any_result():
    raises(KeyError, lambda: Counter().count(1) + 1)
    raises(IndexError, lambda: count_with(Failing(), 1))
