from libcpp.utility cimport pair

cdef extern from "<unordered_set>" namespace "std" nogil:
    cppclass unordered_set[T, HASH=*, PRED=*, ALLOCATOR=*]:
        ctypedef T value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: forward over T

        unordered_set() except +
        unordered_set(const unordered_set&) except +

        iterator begin()
        const_iterator cbegin()
        const_iterator const_begin "begin"()
        iterator end()
        const_iterator cend()
        const_iterator const_end "end"()

        bint empty()
        size_t size()
        size_t max_size()

        size_t count(const T&)
        bint contains(const T&)
        iterator find(const T&)
        const_iterator const_find "find"(const T&)
        pair[iterator, iterator] equal_range(const T&)
        pair[const_iterator, const_iterator] const_equal_range "equal_range"(const T&)

        pair[iterator, bint] insert(const T&) except +
        iterator insert(const_iterator, const T&) except +
        void insert[InputIt](InputIt, InputIt) except +
        size_t erase(const T&)
        iterator erase(iterator)
        iterator erase(const_iterator, const_iterator)
        iterator const_erase "erase"(const_iterator)

        size_t bucket(const T&)
        size_t bucket_size(size_t)
        size_t bucket_count()
        size_t max_bucket_count()
        float load_factor()
        float max_load_factor()
        void max_load_factor(float)
        void reserve(size_t)
        void rehash(size_t)

        void clear()
        void swap(unordered_set&)
        bint operator==(const unordered_set&)
        bint operator!=(const unordered_set&)

    cppclass unordered_multiset[T, HASH=*, PRED=*, ALLOCATOR=*]:
        ctypedef T value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: forward over T

        unordered_multiset() except +
        unordered_multiset(const unordered_multiset&) except +

        iterator begin()
        const_iterator cbegin()
        const_iterator const_begin "begin"()
        iterator end()
        const_iterator cend()
        const_iterator const_end "end"()

        bint empty()
        size_t size()
        size_t max_size()

        size_t count(const T&)
        bint contains(const T&)
        iterator find(const T&)
        const_iterator const_find "find"(const T&)
        pair[iterator, iterator] equal_range(const T&)
        pair[const_iterator, const_iterator] const_equal_range "equal_range"(const T&)

        iterator insert(const T&) except +
        iterator insert(const_iterator, const T&) except +
        void insert[InputIt](InputIt, InputIt) except +
        size_t erase(const T&)
        iterator erase(iterator)
        iterator erase(const_iterator, const_iterator)
        iterator const_erase "erase"(const_iterator)

        size_t bucket(const T&)
        size_t bucket_size(size_t)
        size_t bucket_count()
        size_t max_bucket_count()
        float load_factor()
        float max_load_factor()
        void max_load_factor(float)
        void reserve(size_t)
        void rehash(size_t)

        void clear()
        void swap(unordered_multiset&)
        bint operator==(const unordered_multiset&)
        bint operator!=(const unordered_multiset&)
