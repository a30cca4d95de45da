from libcpp.utility cimport pair

cdef extern from "<set>" namespace "std" nogil:
    cppclass set[T]:
        ctypedef T value_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: bidirectional over T

        set() except +
        set(const set&) except +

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

        size_t count(const T&)
        bint contains(const T&)
        iterator find(const T&)
        const_iterator const_find "find"(const T&)
        iterator lower_bound(const T&)
        const_iterator const_lower_bound "lower_bound"(const T&)
        iterator upper_bound(const T&)
        const_iterator const_upper_bound "upper_bound"(const T&)
        pair[iterator, iterator] equal_range(const T&)
        pair[const_iterator, const_iterator] const_equal_range "equal_range"(const T&)

        pair[iterator, bint] insert(const T&) except +
        iterator insert(const_iterator, const T&) except +
        iterator insert(iterator, const T&) except +
        iterator const_insert "insert"(const_iterator, const T&) except +
        void insert[InputIt](InputIt, InputIt) except +
        size_t erase(const T&)
        iterator erase(iterator)
        iterator erase(const_iterator, const_iterator)
        iterator const_erase "erase"(const_iterator)

        void clear()
        void swap(set&)
        bint operator==(const set&)
        bint operator!=(const set&)
        bint operator<(const set&)
        bint operator<=(const set&)
        bint operator>(const set&)
        bint operator>=(const set&)

    cppclass multiset[T]:
        ctypedef T value_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: bidirectional over T

        multiset() except +
        multiset(const multiset&) except +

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

        size_t count(const T&)
        bint contains(const T&)
        iterator find(const T&)
        const_iterator const_find "find"(const T&)
        iterator lower_bound(const T&)
        const_iterator const_lower_bound "lower_bound"(const T&)
        iterator upper_bound(const T&)
        const_iterator const_upper_bound "upper_bound"(const T&)
        pair[iterator, iterator] equal_range(const T&)
        pair[const_iterator, const_iterator] const_equal_range "equal_range"(const T&)

        iterator insert(const T&) except +
        iterator insert(const_iterator, const T&) except +
        iterator insert(iterator, const T&) except +
        iterator const_insert "insert"(const_iterator, const T&) except +
        void insert[InputIt](InputIt, InputIt) except +
        size_t erase(const T&)
        iterator erase(iterator)
        iterator erase(const_iterator, const_iterator)
        iterator const_erase "erase"(const_iterator)

        void clear()
        void swap(multiset&)
        bint operator==(const multiset&)
        bint operator!=(const multiset&)
        bint operator<(const multiset&)
        bint operator<=(const multiset&)
        bint operator>(const multiset&)
        bint operator>=(const multiset&)
