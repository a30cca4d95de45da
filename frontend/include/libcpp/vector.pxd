cdef extern from "<vector>" namespace "std" nogil:
    cppclass vector[T, ALLOCATOR=*]:
        ctypedef T value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: random_access over T

        vector() except +
        vector(const vector&) except +
        vector(size_type) except +
        vector(size_type, const T&) except +
        vector& vector[InputIt](InputIt, InputIt) except +
        allocator_type get_allocator()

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
        size_type size()
        size_type max_size()
        size_type capacity()
        void reserve(size_type) except +
        void shrink_to_fit() except +
        void resize(size_type) except +
        void resize(size_type, const T&) except +

        T& operator[](size_type)
        T& at(size_type) except +
        T& front()
        T& back()
        T* data()
        const T* const_data "data"()

        void assign(size_type, const T&)
        void assign[InputIt](InputIt, InputIt) except +
        void push_back(const T&) except +
        T& emplace_back(...) except +
        void pop_back()
        iterator emplace(const_iterator, ...) except +
        iterator insert(iterator, const T&) except +
        iterator insert(iterator, size_type, const T&) except +
        iterator insert[InputIt](iterator, InputIt, InputIt) except +
        iterator erase(iterator) except +
        iterator erase(iterator, iterator) except +
        iterator insert(const_iterator, const T&) except +
        iterator insert(const_iterator, size_type, const T&) except +
        iterator insert[InputIt](const_iterator, InputIt, InputIt) except +
        const_iterator erase(const_iterator) except +
        iterator erase(const_iterator, const_iterator) except +

        void clear()
        void swap(vector&)
        bint operator==(const vector&)
        bint operator!=(const vector&)
        bint operator<(const vector&)
        bint operator<=(const vector&)
        bint operator>(const vector&)
        bint operator>=(const vector&)
