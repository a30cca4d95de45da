cdef extern from * nogil:
    T const_cast[T](void*)
    T reinterpret_cast[T](void*)
    T static_cast[T](void*)
    T dynamic_cast[T](void*) except +
