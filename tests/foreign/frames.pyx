"""`setjmp` and `alloca` act on the frame of the function that calls them."""

from libc.setjmp cimport jmp_buf, longjmp, setjmp
from libc.string cimport memset

include "checks.pxi"

cdef extern from "approximate.h" nogil:
    void *alloca(size_t)

cdef jmp_buf place


cdef void jump(int depth) noexcept nogil:
    cdef char filler[256]
    memset(filler, depth, 256)
    if depth:
        jump(depth - 1)
    longjmp(place, 7)


def case_setjmp_returns_twice():
    cdef int outcome = setjmp(place)
    if outcome == 0:
        jump(3)
    same(outcome, 7)


def case_alloca_lasts_for_the_function():
    cdef char *first = <char *>alloca(64)
    cdef char *second = <char *>alloca(64)
    memset(first, 1, 64)
    memset(second, 2, 64)
    same((first[63], second[0]), (1, 2))
