from libc.math cimport sqrt


def length(const double[:] vector):
    cdef double total = 0
    for value in vector:
        total += value * value
    return sqrt(total)
