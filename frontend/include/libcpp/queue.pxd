cdef extern from "<queue>" namespace "std" nogil:
    cppclass queue[T]:
        ctypedef T value_type

        queue() except +
        queue(const queue&) except +

        bint empty()
        size_t size()
        T& front()
        T& back()
        void push(const T&)
        void pop()
        void swap(queue&)

    cppclass priority_queue[T]:
        ctypedef T value_type

        priority_queue() except +
        priority_queue(const priority_queue&) except +

        bint empty()
        size_t size()
        T& top()
        void push(const T&)
        void pop()
        void swap(priority_queue&)
