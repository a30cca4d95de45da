from cython cimport floating, view

cdef struct point:
    int x
    double y

ctypedef point spot
ctypedef (int, double) step
ctypedef double[:] row
ctypedef double (*summer)(double[:]) except? -1 nogil

cdef double[:] kept

cdef double total(double[:] values) except? -1 nogil
cdef double crowded(int a, double b, row first, long c, long d, long e, long f, long g, long h, const double[:, ::1] second, char i, float j)
cdef double[:] tail(double[:] values, double[:] instead=*)
cdef object boxed(point[:] points)
cdef double indirect(double[::view.generic, :] table)
cdef summer chosen()
cdef floating last(floating[:] values)

cdef class Holder:
    cdef public double[:] values
    cdef int after
    cdef double[:, ::1] table
    cdef double first(self, double[:] values) noexcept nogil
    cpdef double[:] swap(self, double[:] values)

cdef class Mover:
    cdef spot moved(self, spot start, step by, double[:] scale=*) noexcept nogil
    cpdef double complex turned(self, double complex z)

cdef class Counter:
    cdef int count(self, int number)

cdef int count_with(Counter counter, int number) except -3
