cimport cython
from libc.math cimport sqrtl

include "checks.pxi"

cdef extern from *:
    ctypedef long long int128 "__int128"
    ctypedef unsigned long long uint128 "unsigned __int128"

cdef struct Sample:
    char tag
    long double value

cdef long double twice(long double x) noexcept nogil:
    return 2 * x


def case_long_double_keeps_more_bits_than_double():
    cdef long double big = 2**62, one = 1
    assert (big + one) - big == 1 and <long long>(big + one) == 2**62 + 1
    assert twice(1.5) == 3 and -one < 0 and abs(-one) == 1 and sqrtl(16) == 4 and not (one - 1)
    assert (7 * one) // 2 == 3 and (-7 * one) % 2 == 1 and (2 * one) ** 10 == 1024
    cdef Sample sample = {"tag": 1, "value": 2.5}
    sample.value *= 2
    assert sample == {"tag": 1, "value": 5.0} and sizeof(Sample) == 32
    raises(ZeroDivisionError, lambda: one / 0)


def case_long_double_complex():
    cdef long double complex z = 3 + 4j
    assert (abs(z), z.real, z.conjugate(), z * z, z / 2, z - 1) == (5, 3, 3 - 4j, -7 + 24j, 1.5 + 2j, 2 + 4j)


def operate(int128 a, int128 b):
    return a + b, a - b, a // b, a % b, a & b, a | b, a ^ b, a >> 3, -a, ~a, a < b, a == b


def case_integers_of_128_bits_agree_with_python():
    numbers = [1, -1, 7, -2**64, 2**100 + 3, -(2**125) - 11]
    for a in numbers:
        for b in numbers:
            assert operate(a, b) == (a + b, a - b, a // b, a % b, a & b, a | b, a ^ b, a >> 3, -a, ~a, a < b, a == b)
    raises(OverflowError, operate, 2**127, 1)
    raises(ZeroDivisionError, operate, 1, 0)
    cdef uint128 product = 0xFFFFFFFFFFFFFFFF
    product *= product
    assert product == (2**64 - 1) ** 2 and <unsigned long>(product >> 64) == 2**64 - 2
