from libcpp cimport bool
from libcpp.typeinfo cimport type_info

cdef extern from "<any>" namespace "std" nogil:
    cppclass any:
        any()
        any(any&) except +
        any& operator=(any&) except +
        any& operator=[U](U&) except +

        bool has_value()
        type_info& type()
        T& emplace[T](...) except +
        void reset()
        void swap(any&)

    T any_cast[T](any&) except +
