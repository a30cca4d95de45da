"""Slices of memoryviews, which are no objects until one is needed."""

cimport cython
from cython.parallel cimport prange, threadid
from cython.view cimport array as plain_array

import itertools
import weakref
from array import array

include "checks.pxi"


def numbered(rows, columns):
    cdef int[:, ::1] view = plain_array(shape=(rows, columns), itemsize=sizeof(int), format="i")
    cdef int i, j
    for i in range(rows):
        for j in range(columns):
            view[i, j] = 10 * i + j
    return view


def part(int[:] view, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step):
    return [list(it) for it in (view[start:stop:step], view[start::step], view[:stop:step], view[::step], view[start:stop])]


def case_bounds_follow_pythons_rules():
    items = list(range(5))
    numbers = array("i", items)
    for start, stop, step in itertools.product(range(-7, 8), range(-7, 8), [-9, -2, -1, 1, 2, 3]):
        wanted = [items[start:stop:step], items[start::step], items[:stop:step], items[::step], items[start:stop]]
        same(part(numbers, start, stop, step), wanted)
    raises(ValueError, part, numbers, 0, 1, 0)
    raises(TypeError, part, None, 0, 1, 1)


def row(int[:, :] view, Py_ssize_t index): return list(view[index])


def case_axes_come_and_go():
    cdef int[:, :] view = numbered(3, 4)
    same((row(view, -1), view[1][2], view[1:, ::2][1][1], view[..., 3][2]), ([20, 21, 22, 23], 12, 22, 23))
    same((view[None, 1].shape[0], view[None, 1].shape[1], view[:, None].shape[1]), (1, 4, 1))
    raises(IndexError, row, view, 3)
    same(eval("list(column)", {}, {"column": view[:, 0]}), [0, 10, 20])
    cdef int[:] last = view[2]
    same(eval("last[1]"), 21)


cdef int total(const int[:] values, const int[:] more=None) noexcept nogil:
    cdef int result = 0
    while values.shape[0]:
        result += values[0]
        values = values[1:]
    return result if more is None else result + total(more)


cdef class Keeper:
    cdef int[:] kept

    cdef void keep(self, int[:] view):
        self.kept = view


def case_a_slice_that_escapes_keeps_its_memory():
    cdef Keeper keeper = Keeper()
    numbers = array("i", [1, 2, 3, 4])
    alive = weakref.ref(numbers)
    cdef int[:] view = numbers
    keeper.keep(view[2:])
    view = None
    del numbers
    same((list(keeper.kept), total(keeper.kept[1:], keeper.kept)), ([3, 4], 11))
    keeper.kept = None
    same(alive(), None)


def case_a_variable_outlives_what_it_was_cut_from():
    cdef int[:] whole, tail
    cdef int round
    for round in range(3):
        whole = array("i", [round] * 1000)
        with nogil:
            tail = whole[998:]
        whole = array("i", [-1] * 1000)
        same(list(tail), [round] * 2)
    del tail
    try:
        tail[0]
    except UnboundLocalError:
        return
    raise AssertionError


def case_threads_have_their_own_slices():
    cdef int[:, ::1] view = numbered(40, 3)
    cdef int[::1] line
    cdef int[:] sums = array("i", [0] * 40), threads = array("i", [0] * 40)
    cdef int i
    for i in prange(40, nogil=True, num_threads=2):
        line = view[i]
        sums[i] = total(line, view[i, 1:])
        threads[i] = threadid()
    same((list(sums), set(threads), list(line)), ([50 * i + 6 for i in range(40)], {0, 1}, [390, 391, 392]))
