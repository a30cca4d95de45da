import sys
import traceback

include "checks.pxi"

ctypedef int (*operation)(int, int) except? -1


cdef int add(int a, int b): return a + b
cdef int subtract(int a, int b): return a - b
cdef long fibonacci(int n) noexcept: return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
cdef optional(int a, double b=2.5, c=[]): return a, b, c
cpdef double scaled(double x, int times=2): return x * times


cdef int fails_with_value(bint fails) except -1:
    if fails:
        raise KeyError("value")
    return 3


cdef void fails_with_check() except *:
    fails_with_value(True)


cdef int swallows() noexcept:
    raise KeyError("swallowed")


def case_calls():
    same([add(1, -2), fibonacci(15), add(b=1, a=5)], [-1, 610, 6])
    same([optional(1), optional(1, 2), optional(1, 2, c=3)], [(1, 2.5, []), (1, 2.0, []), (1, 2.0, 3)])
    assert optional(1)[2] is optional(2)[2]
    assert "add" not in globals()


def case_cpdef_serves_both_sides():
    function = globals()["scaled"]
    same([scaled(2), function(2), function(times=3, x=1)], [4.0, 4.0, 3.0])
    raises(TypeError, function, "x")


def case_exceptions_have_a_traceback():
    same(fails_with_value(False), 3)
    frames = traceback.extract_tb(raises(KeyError, call_failing).__traceback__)[-2:]
    same([frame.lineno for frame in frames], [23, 18])


def call_failing():
    fails_with_check()


def case_noexcept_reports_and_goes_on():
    reported = []
    hook, sys.unraisablehook = sys.unraisablehook, lambda failure: reported.append(failure.exc_type)
    try:
        same(swallows(), 0)
    finally:
        sys.unraisablehook = hook
    same(reported, [KeyError])


def case_function_pointers():
    cdef operation table[2]
    table[0], table[1] = add, &subtract
    cdef int i
    same([table[i](7, 2) for i in range(2)], [9, 5])
    cdef object wrapped = subtract
    same(wrapped(1, b=5), -4)


cdef make_counter(int start):
    cdef int count = start
    def advance(int step=1):
        nonlocal count
        count += step
        return count
    return advance


def squares(int limit):
    cdef int i
    cdef long total = 0
    for i in range(limit):
        total += i * i
        yield total


def case_closures_and_generators_keep_c_variables():
    first, second = make_counter(10), make_counter(0)
    same([first(), first(5), second()], [11, 16, 1])
    same(list(zip(squares(4), squares(3))), [(0, 0), (1, 1), (5, 5)])
    cdef int factor = 3
    same(sum(factor * x for x in range(4)), 18)


cdef own_variables(int a, b):
    cdef double c = 1.5
    return sorted(locals().items()), eval("a + c"), globals()["__name__"]


cdef int cleans_up(list log) except -1:
    try:
        try:
            raise ValueError
        except ValueError:
            return 1
    finally:
        log.append("finally")


def case_c_functions_have_no_frame_but_know_their_variables():
    same(own_variables(1, None), ([("a", 1), ("b", None), ("c", 1.5)], 2.5, __name__))
    log = []
    same([cleans_up(log), log], [1, ["finally"]])


def typed(list items not None, dict options=None):
    return len(items), options


def case_python_types_are_tested():
    same(typed([1]), (1, None))
    for arguments in [(None,), ((),), ([], [])]:
        raises(TypeError, typed, *arguments)
    raises(TypeError, lambda value: <list?>value, ())


cdef int counter = 5
cdef list remembered


def case_module_variables():
    global counter, remembered
    counter, remembered = 6, [1]
    same([counter, remembered, "counter" in globals()], [6, [1], False])


cdef int *failing_pointer(bint fails) except <int *>-1:
    if fails:
        raise KeyError
    return NULL


ctypedef fused real:
    float
    double


def case_a_pointer_as_the_error_value():
    assert failing_pointer(False) == NULL
    raises(KeyError, lambda: failing_pointer(True) == NULL)


def case_specialisations_share_a_default():
    numbers = iter([1.0, 2.0, 3.0])

    def scaled(real x, real factor=next(numbers)):
        return x * factor

    same([scaled(2.0), next(numbers)], [2.0, 2.0])
