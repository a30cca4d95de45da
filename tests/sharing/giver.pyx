from cython cimport floating, view


cdef double total(double[:] values) except? -1 nogil:
    return 0 if values.shape[0] == 0 else values[0] + total(values[1:])


cdef double crowded(int a, double b, row first, long c, long d, long e, long f, long g, long h, const double[:, ::1] second, char i, float j):
    assert (a, b, c, d, e, f, g, h, i, j) == (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
    return first[-1] + second[1, 0]


cdef double[:] tail(double[:] values, double[:] instead=None):
    global kept
    if values is None:
        return instead
    if values.shape[0] == 0:
        raise ValueError("empty")
    kept = values[1:]
    return kept


cdef object boxed(point[:] points):
    return points


cdef double indirect(double[::view.generic, :] table):
    return table[1, 1] + (<object>table)[0, 1]


cdef floating last(floating[:] values):
    return values[-1]


cdef summer chosen():
    return total


cdef class Holder:
    cdef double first(self, double[:] values) noexcept nogil:
        return values[0]

    cpdef double[:] swap(self, double[:] values):
        cdef double[:] old = self.values
        self.values = values
        return old

    def report(self):
        return self.first(self.values), self.after, self.table[1, 1], list(self.values.copy())


cdef class Mover:
    cdef spot moved(self, spot start, step by, double[:] scale=None) noexcept nogil:
        start.x += by[0]
        start.y += by[1] * (1 if scale is None else scale[0])
        return start

    cpdef double complex turned(self, double complex z):
        return z * 1j

    def report(self):
        return self.moved(point(1, 2), (3, 4)), self.turned(1)


cdef class Counter:
    cdef int count(self, int number):
        raise KeyError(number)


cdef int count_with(Counter counter, int number) except -3:
    return counter.count(number) + 1
