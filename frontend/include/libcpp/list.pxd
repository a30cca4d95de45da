cdef extern from "<list>" namespace "std" nogil:
    cppclass list[T, ALLOCATOR=*]:
        ctypedef T value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        cppclass const_iterator

        cppclass iterator:
            iterator() except +
            iterator(iterator&) except +
            T& operator*()
            iterator operator++()
            iterator operator++(int)
            iterator operator--()
            iterator operator--(int)
            bint operator==(iterator)
            bint operator!=(iterator)
            bint operator==(const_iterator)
            bint operator!=(const_iterator)

        cppclass const_iterator:
            const_iterator() except +
            const_iterator(const_iterator&) except +
            const_iterator(iterator&) except +
            const_iterator& operator=(iterator&) except +
            const T& operator*()
            const_iterator operator++()
            const_iterator operator++(int)
            const_iterator operator--()
            const_iterator operator--(int)
            bint operator==(iterator)
            bint operator!=(iterator)
            bint operator==(const_iterator)
            bint operator!=(const_iterator)

        cppclass const_reverse_iterator

        cppclass reverse_iterator:
            reverse_iterator() except +
            reverse_iterator(reverse_iterator&) except +
            T& operator*()
            reverse_iterator operator++()
            reverse_iterator operator++(int)
            reverse_iterator operator--()
            reverse_iterator operator--(int)
            bint operator==(reverse_iterator)
            bint operator!=(reverse_iterator)
            bint operator==(const_reverse_iterator)
            bint operator!=(const_reverse_iterator)

        cppclass const_reverse_iterator:
            const_reverse_iterator() except +
            const_reverse_iterator(const_reverse_iterator&) except +
            const_reverse_iterator(reverse_iterator&) except +
            const_reverse_iterator& operator=(reverse_iterator&) except +
            const T& operator*()
            const_reverse_iterator operator++()
            const_reverse_iterator operator++(int)
            const_reverse_iterator operator--()
            const_reverse_iterator operator--(int)
            bint operator==(reverse_iterator)
            bint operator!=(reverse_iterator)
            bint operator==(const_reverse_iterator)
            bint operator!=(const_reverse_iterator)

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
