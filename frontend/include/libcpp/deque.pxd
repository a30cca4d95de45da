cdef extern from "<deque>" namespace "std" nogil:
    cppclass deque[T, ALLOCATOR=*]:
        ctypedef T value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: random_access over T

        deque() except +
        deque(const deque&) except +
        deque(size_t) except +
        deque(size_t, const T&) except +

        iterator begin()
        const_iterator cbegin()
        const_iterator const_begin "begin"()
        iterator end()
        const_iterator cend()
        const_iterator const_end "end"()
        reverse_iterator rbegin()
        const_reverse_iterator crbegin()
        const_reverse_iterator const_rbegin "rbegin"()
        reverse_iterator rend()
        const_reverse_iterator crend()
        const_reverse_iterator const_rend "rend"()

        bint empty()
        size_t size()
        size_t max_size()
        void shrink_to_fit() except +
        void resize(size_t) except +
        void resize(size_t, const T&) except +

        T& operator[](size_t)
        T& at(size_t) except +
        T& front()
        T& back()

        void push_front(const T&) except +
        T& emplace_front(...) except +
        void pop_front()
        void push_back(const T&) except +
        T& emplace_back(...) except +
        void pop_back()

        void assign(size_t, const T&) except +
        void assign[InputIt](InputIt, InputIt) except +
        iterator insert(iterator, const T&) except +
        void insert(iterator, size_t, const T&) except +
        void insert[InputIt](iterator, InputIt, InputIt) except +
        iterator erase(iterator) except +
        iterator erase(iterator, iterator) except +

        void clear()
        void swap(deque&)
        bint operator==(const deque&)
        bint operator!=(const deque&)
        bint operator<(const deque&)
        bint operator<=(const deque&)
        bint operator>(const deque&)
        bint operator>=(const deque&)
