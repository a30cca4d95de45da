from libcpp cimport bool

cdef extern from "<optional>" namespace "std" nogil:
    cppclass nullopt_t:
        nullopt_t()

    nullopt_t nullopt

    cppclass optional[T]:
        ctypedef T value_type

        optional()
        optional(nullopt_t)
        optional(optional&) except +
        optional(T&) except +
        optional& operator=(optional&)
        optional& operator=[U](U&)

        bool has_value()
        bool operator bool()
        bool operator!()
        T& operator*()
        T& value() except +
        T value_or[U](U& default_value)

        T& emplace(...)
        void reset()
        void swap(optional&)

        bool operator==[U](optional&, U&)
        bool operator!=[U](optional&, U&)
        bool operator<[U](optional&, U&)
        bool operator<=[U](optional&, U&)
        bool operator>[U](optional&, U&)
        bool operator>=[U](optional&, U&)

    optional[T] make_optional[T](...) except +
