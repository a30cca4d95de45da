cdef extern from "<stack>" namespace "std" nogil:
    cppclass stack[T]:
        ctypedef T value_type

        stack() except +
        stack(const stack&) except +

        bint empty()
        size_t size()
        T& top()
        void push(const T&) except +
        void pop()
        void swap(stack&)
