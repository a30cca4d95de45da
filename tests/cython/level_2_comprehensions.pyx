# cython: language_level=2
"""At this level the variable of a list comprehension is the function's own."""

cimport cython

include "checks.pxi"


def case_a_typed_variable_tests_each_item():
    cdef list row = None
    same([len(row) for row in [[1], [2, 3]]], [1, 2])
    try:
        [row for row in [[4], 5]]
    except TypeError:
        same(row, [4])
    else:
        raise AssertionError


def case_a_deleted_variable_keeps_a_python_type():
    table, number = {}, 1
    del table, number
    same([cython.typeof(table), cython.typeof(number)], ["dict object", "Python object"])
