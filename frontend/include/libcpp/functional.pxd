from libcpp cimport bool

cdef extern from "<functional>" namespace "std" nogil:
    cppclass function[T]:
        function() except +
        function(T*) except +
        function operator=(T*)
        function(function&) except +
        function operator=(function&)
        function(void*) except +
        function operator=(void*)
        function operator=[U](U)
        bool operator bool()

    cppclass reference_wrapper[T]:
        reference_wrapper()
        reference_wrapper(T)
        T& get() const

    cppclass greater[T=*]:
        greater() except +
        bool operator()(const T& lhs, const T& rhs) except +
