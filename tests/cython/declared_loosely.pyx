"""What Cython lets real projects write, though its manual does not say so."""

cimport cython

include "checks.pxi"

cdef char digits[4]
digits[:] = [3, 0, 2, 1]
cdef long __calls = 0

ctypedef struct Node:
    int value
    void *owner


cdef void __note():
    global __calls
    __calls += 1


cdef int __twice(int number):
    return 2 * number


cdef class Handle:
    cdef int close(self):
        return __twice(4)

    def closed(self):
        result = __twice(self.close())
        return result, cython.typeof(result), __note()


def case_private_names_reach_the_module():
    same(Handle().closed(), (16, "int", None))


cdef int __depth = 0
cdef object __last = None


cdef class Diver:
    def dive(self):
        global __depth, __last
        __last = __depth
        __depth += 2
        return __depth, __last


def case_private_names_that_are_global_reach_the_module():
    same(Diver().dive(), (2, 0))
    same((__depth, __last), (2, 0))


def case_a_slice_takes_a_display():
    cdef int numbers[5]
    cdef int *rest = numbers + 2
    cdef int start = 0, end = 2
    numbers[start:end] = [1, 2]
    rest[1:] = [4, 5]
    same([digits[3], numbers[1], numbers[4]], [1, 2, 5])
    end = 3
    try:
        numbers[start:end] = [7, 8]
    except ValueError:
        same(numbers[0], 1)
    else:
        raise AssertionError


def case_memory_is_walked_by_address():
    cdef Node nodes[3]
    cdef Node *node
    cdef void *owners[3]
    for index in range(3):
        nodes[index].value, owners[index] = 10 * index, &nodes[index]
    same([node.value for node in nodes[:3]], [0, 10, 20])
    for node in nodes[1:3]:
        node.value += 1
    same([nodes[0].value, nodes[2].value], [0, 21])
    same([<void *>&nodes[2] in owners, <void *>&nodes[2] in owners[:2]], [True, False])


def case_an_else_needs_no_handler():
    steps = []
    try:
        steps.append(1)
    else:
        steps.append(2)
    finally:
        steps.append(3)
    same(steps, [1, 2, 3])


def case_a_global_statement_may_come_late():
    before = __calls
    global __calls
    __calls = before + 5
    same(__calls - before, 5)


def case_a_python_variable_steers_its_loop():
    cdef object position
    seen = []
    for position from 0 <= position < 10:
        seen.append(position)
        position *= 2
    same(seen, [0, 1, 3, 7])


def case_complex_integers_convert():
    cdef int complex whole = <object>(2 + 3j)
    same(whole + 1, 3 + 3j)


def case_a_c_function_takes_starred_arguments():
    same(__twice(*[21]), 42)


def case_more_needs_no_gil():
    cdef int left = -7, right = 2, quotient, remainder
    cdef dict empty = {}, full = {1: 2}
    cdef double[:] view = None
    cdef bint truths
    with nogil:
        quotient, remainder = divmod(left, right)
        truths = not empty and not not full and view == None
    same([quotient, remainder, truths], [-4, 1, True])


def case_divmod_with_the_gil_gives_python_numbers():
    cdef int least = -2147483647 - 1, minus_one = -1
    cdef unsigned long seven = 7
    cdef long minus_two = -2
    quotient, remainder = divmod(least, minus_one)
    same([quotient, remainder], [2147483648, 0])
    whole, rest = divmod(seven, minus_two)
    same([whole, rest], [-4, -1])
