from cpython cimport Py_complex, PyComplex_Check, PyComplex_CheckExact, PyComplex_FromDoubles
from cpython cimport PyComplex_ImagAsDouble, PyComplex_RealAsDouble

cdef extern from "Python.h":
    ctypedef class builtins.complex [object PyComplexObject]:
        cdef Py_complex cval
    object PyComplex_FromCComplex(Py_complex value)
    Py_complex PyComplex_AsCComplex(object o) except *
