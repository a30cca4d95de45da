cimport cython
from libc.limits cimport INT_MAX, LONG_MIN
from libc.math cimport M_PI, isnan, sin, sqrt

include "checks.pxi"

DEF WIDTH = 2 * 4
ctypedef unsigned char byte


def as_char(signed char x): return x
def as_byte(byte x): return x
def as_int(int x): return x
def as_ulong(unsigned long x): return x
def as_float(float x): return x
def as_truth(bint x): return x
def as_character(Py_UCS4 x): return x


def case_conversions_check_the_range():
    same([as_char(-128), as_char(127), as_byte(255), as_int(-2**31), as_ulong(2**64 - 1)], [-128, 127, 255, -2**31, 2**64 - 1])
    for function, value in [(as_char, 128), (as_char, -129), (as_byte, 256), (as_byte, -1), (as_int, 2**31),
                            (as_ulong, 2**64), (as_ulong, -2**70)]:
        raises(OverflowError, function, value)
    for value in ["1", None, []]:
        raises(TypeError, as_int, value)
    same([as_int(-1), as_float(0.5), as_float(0.1), as_truth([]), as_truth(2)], [-1, 0.5, 0.10000000149011612, False, True])
    same([as_character("é"), as_character(65)], ["é", "A"])
    raises(ValueError, as_character, "ab")


def case_casts():
    cdef double real = -3.9
    cdef long wide = 0x1234567890
    cdef unsigned long huge = <unsigned long>-1
    same([<int>real, <byte>wide, <signed char>wide, <int>wide, <bint>wide], [-3, 0x90, -0x70, 0x34567890, True])
    same([<double>huge, <unsigned long>(<double>huge / 2)], [2.0**64, 2**63])
    same([sizeof(int), sizeof(real), sizeof(char *), WIDTH, c'a', 10UL], [4, 8, 8, 8, 97, 10])


def divide(long a, long b): return a // b, a % b
@cython.cdivision(True)
def divide_as_c(long a, long b): return a / b, a % b
def divide_reals(double a, double b): return a / b, a // b, a % b
def ratio(int a, int b): return a / b


def case_division_follows_python_unless_told():
    for a in [-7, -6, 0, 7]:
        for b in [-2, -1, 3]:
            same(divide(a, b), divmod(a, b))
            same(divide_reals(a + 0.5, b), ((a + 0.5) / b, (a + 0.5) // b, (a + 0.5) % b))
    same([divide_as_c(-7, 2), ratio(1, 4)], [(-3, -1), 0.25])
    for function in [divide, divide_reals, ratio]:
        raises(ZeroDivisionError, function, 1, 0)
    raises(OverflowError, divide, LONG_MIN, -1)


def case_unsigned_arithmetic_wraps():
    cdef unsigned int state = 0xF0000000U
    cdef unsigned long wide = 1
    same([(state * 16) >> 4, state >> 28, state // 7, state > 1, wide - 2], [0, 15, 0xF0000000 // 7, True, 2**64 - 1])


@cython.overflowcheck(True)
def checked(int a, int b): return a + b, a * b, a << b
@cython.overflowcheck(True)
def checked_unsigned(unsigned int a, unsigned int b): return a - b, a * b


def case_overflowcheck():
    same([checked(3, 4), checked_unsigned(5, 2)], [(7, 12, 48), (3, 10)])
    for a, b in [(INT_MAX, 1), (2**30, 2), (1, 31), (1, 40)]:
        raises(OverflowError, checked, a, b)
    raises(OverflowError, checked_unsigned, 1, 2)
    raises(OverflowError, checked_unsigned, 2**20, 2**12)


def case_powers():
    cdef int two = 2, minus = -1
    cdef unsigned int ten = 10
    cdef double below = -4, half = 0.5
    same([two ** ten, two ** minus, two ** 3, half ** two, -below ** 2], [1024, 0.5, 8, 0.25, -16.0])
    assert abs(<object>(below ** half) - 2j) < 1e-9


def case_complex_numbers():
    cdef double complex a = 1 + 2j, b = 3 - 4j
    cdef float complex narrow = a
    same([a + b, a * b, a / b, -a, a.conjugate(), abs(b), a == narrow, a != b], [4 - 2j, 11 + 2j, -0.2 + 0.4j, -1 - 2j, 1 - 2j, 5.0, True, True])
    a.real = 5
    same([a, a.imag, narrow * 2], [5 + 2j, 2.0, 2 + 4j])


def case_comparisons_and_logic():
    cdef int low = 1, high = 5, zero = 0
    cdef char letter = b"b"
    same([low < 3 < high, low < high < 2, zero or high, low and zero, not zero], [True, False, 5, 0, True])
    same([letter in b"abc", letter == c'b', low in (2, 3), high not in (2, 3)], [True, True, False, True])
    same([min(high, low, 3), max(low, 2.5), abs(-high), low if zero else high], [1, 2.5, 5, 5])


def case_builtins_of_literals_and_displays_give_c_numbers():
    cdef byte a = 250, b = 250, c = 250, d = 250, e = 250, f = 250
    cdef int step = 20
    cdef double real
    a += min(30, 40)
    b += max(30, 40 + 1, 2)
    c += abs(-30)
    d += <byte>step if step < 0 else min(7, 7)
    e += min((step, 40))
    f += max([step, 40])
    same([a, b, c, d, e, f], [24, 35, 24, 1, 14, 34])
    with nogil:
        step = min(3, 4) + abs(-2)
        real = max(1, 2.5) + abs(-0.5) + min(2.0, 1.0)
    same([step, real], [5, 4.0])
    same([max(True, False), abs(True), max(3, 2**70), abs(-2147483648)], [True, 1, 2**70, 2147483648])
    same([min(["b", "a"]), max((step,)), min([*[4, 3], step]), min([(2, 1), (1, 2)])], ["a", 5, 3, (1, 2)])


def case_the_builtin_pow_is_pythons():
    cdef int base = 20, minus = -1
    cdef double huge = 1e200
    same([pow(base, 30), pow(base, minus)], [1073741824 * 10**30, 0.05])
    raises(OverflowError, lambda: pow(huge, 2))


def case_inference_is_safe():
    count = 1
    for _ in range(70):
        count *= 2
    real, index = 1.5, 3
    mixed = 1
    mixed = 2.5
    same([count, cython.typeof(real), cython.typeof(index), cython.typeof(count), mixed], [2**70, "double", "long", "int object", 2.5])


def case_loops():
    cdef int i = -1, step = -3
    cdef unsigned int down
    seen = []
    for i in range(0):
        seen.append(i)
    same(i, -1)
    for i in range(10, 0, step):
        seen.append(i)
        i = 100
    for i in reversed(range(1, 8, 3)):
        seen.append(i)
    for down in range(2, -1, -1):
        seen.append(down)
    else:
        seen.append("else")
    for i from 0 < i <= 4 by 2:
        if i == 1:
            continue
        seen.append(i)
    same([seen, i], [[10, 7, 4, 1, 7, 4, 1, 2, 1, 0, "else", 3], 5])


def case_the_c_library():
    cdef double minus = -1
    same([sqrt(2.25), sin(M_PI / 2), isnan(sqrt(minus))], [1.5, 1.0, True])


def case_an_integer_literal_keeps_a_float_precise():
    cdef float tenth = 0.1, third = 0.3
    same(tenth * 3 - third, 0.10000000149011612 * 3 - 0.30000001192092896)
    same(-(tenth * 3) + third, 0.30000001192092896 - 0.10000000149011612 * 3)
    same((<float>(tenth * 3) - third, tenth * 3 < third), (0.0, True))
    rounded = tenth * 3
    same((rounded, cython.typeof(rounded)), (0.30000001192092896, "float"))
