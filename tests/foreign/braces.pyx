"""Macros of which one opens a brace and another closes it."""

include "checks.pxi"

cdef extern from *:
    """
    #define EACH(i, count) { const int limit = (count); for (i = 0; i < limit;) {
    #define NEXT(i) i += 1 + (limit < 0); } }
    static int depth;
    #define ENTER() { int outer = depth++;
    #define LEAVE() depth = outer; }
    """
    void EACH(int, int) nogil
    void NEXT(int) nogil
    void ENTER()
    void LEAVE()
    int depth


cdef int triangle(int count) noexcept nogil:
    cdef int row = 0, column = 0, total = 0
    EACH(row, count)
    EACH(column, row)
    total += column
    NEXT(column)
    NEXT(row)
    return total


def search(items, wanted):
    cdef int at = 0
    seen = []
    for attempt in range(3):
        EACH(at, len(items))
        item = 6 // items[at]
        if item == wanted:
            return seen, at
        if item == attempt:
            break
        if item < 0:
            continue
        seen.append(item)
        NEXT(at)
        seen.append("end")
    return seen


def first(int count):
    cdef int at = 0
    EACH(at, count)
    while True:
        return at
    NEXT(at)


def case_loops():
    same([triangle(0), triangle(5), first(0), first(1)], [0, 10, None, 0])


def case_ways_out():
    same(search([1, 2], 3), ([6], 1))
    same(search([1, 6], 0), [6, 1, "end", 6])
    same(search([1, -1], 0), [6, 6, 6])
    raises(ZeroDivisionError, search, [1, 0], 9)


def case_a_plain_block():
    ENTER()
    inside = depth
    LEAVE()
    same([inside, depth], [1, 0])
