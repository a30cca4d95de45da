from cpython cimport Py_SIZE
from libc.string cimport memset

cdef extern from *:
    """
    /* The first members of `array.array`, which no header gives. */
    typedef union {
        char *as_chars; signed char *as_schars; unsigned char *as_uchars; short *as_shorts; unsigned short *as_ushorts;
        int *as_ints; unsigned int *as_uints; long *as_longs; unsigned long *as_ulongs; long long *as_longlongs;
        unsigned long long *as_ulonglongs; float *as_floats; double *as_doubles; void *as_voidptr;
    } PylArrayData;
    typedef struct { PyObject_VAR_HEAD PylArrayData data; Py_ssize_t allocated; } PylArrayObject;
    """
    ctypedef union ArrayData "PylArrayData":
        char *as_chars
        signed char *as_schars
        unsigned char *as_uchars
        short *as_shorts
        unsigned short *as_ushorts
        int *as_ints
        unsigned int *as_uints
        long *as_longs
        unsigned long *as_ulongs
        long long *as_longlongs
        unsigned long long *as_ulonglongs
        float *as_floats
        double *as_doubles
        void *as_voidptr
    ctypedef class array.array [object PylArrayObject]:
        cdef ArrayData data
        cdef Py_ssize_t allocated

cdef inline array clone(array template, Py_ssize_t length, bint zero):
    return array(template.typecode, bytes(length * template.itemsize))

cdef inline array copy(array self):
    return self.__copy__()

cdef inline int resize(array self, Py_ssize_t length) except -1:
    if length <= Py_SIZE(self):
        del self[length:]
    else:
        self.frombytes(bytes((length - Py_SIZE(self)) * self.itemsize))
    return 0

cdef inline int resize_smart(array self, Py_ssize_t length) except -1:
    return resize(self, length)

cdef inline int extend(array self, array other) except -1:
    self.extend(other)
    return 0

cdef inline int extend_buffer(array self, char *items, Py_ssize_t count) except -1:
    self.frombytes(<bytes>items[:count * self.itemsize])
    return 0

cdef inline void zero(array self):
    memset(self.data.as_voidptr, 0, Py_SIZE(self) * self.itemsize)
