cdef extern from "<list>" namespace "std" nogil:
    cppclass list[T, ALLOCATOR=*]:
        ctypedef T value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: bidirectional over T

        list() except +
        list(const list&) except +
        list(size_t, const T&) except +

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
        void resize(size_t, const T&) except +

        T& front()
        void push_front(const T&) except +
        void pop_front()
        T& back()
        void push_back(const T&) except +
        void pop_back()

        void assign(size_t, const T&) except +
        iterator insert(iterator, const T&)
        void insert(iterator, size_t, const T&)
        iterator erase(iterator)
        iterator erase(iterator, iterator)

        void splice(iterator, list&)
        void splice(iterator, list&, iterator)
        void splice(iterator, list&, iterator, iterator)
        void remove(const T&) except +
        void unique()
        void merge(list&) except +
        void sort() except +
        void reverse()

        void clear()
        void swap(list&)
        bint operator==(const list&)
        bint operator!=(const list&)
        bint operator<(const list&)
        bint operator<=(const list&)
        bint operator>(const list&)
        bint operator>=(const list&)
