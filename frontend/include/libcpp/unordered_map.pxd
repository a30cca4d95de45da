from libcpp.utility cimport pair

cdef extern from "<unordered_map>" namespace "std" nogil:
    cppclass unordered_map[T, U, HASH=*, PRED=*, ALLOCATOR=*]:
        ctypedef T key_type
        ctypedef U mapped_type
        ctypedef pair[const T, U] value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: forward over pair[T, U]

        unordered_map() except +
        unordered_map(const unordered_map&) except +

        iterator begin()
        const_iterator cbegin()
        const_iterator const_begin "begin"()
        iterator end()
        const_iterator cend()
        const_iterator const_end "end"()

        bint empty()
        size_t size()
        size_t max_size()

        U& operator[](const T&)
        U& at(const T&) except +
        const U& const_at "at"(const T&) except +

        size_t count(const T&)
        bint contains(const T&)
        iterator find(const T&)
        const_iterator const_find "find"(const T&)
        pair[iterator, iterator] equal_range(const T&)
        pair[const_iterator, const_iterator] const_equal_range "equal_range"(const T&)

        pair[iterator, bint] insert(const pair[T, U]&) except +
        iterator insert(const_iterator, const pair[T, U]&) except +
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
        void swap(unordered_map&)
        bint operator==(const unordered_map&)
        bint operator!=(const unordered_map&)

    cppclass unordered_multimap[T, U, HASH=*, PRED=*, ALLOCATOR=*]:
        ctypedef T key_type
        ctypedef U mapped_type
        ctypedef pair[const T, U] value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: forward over pair[T, U]

        unordered_multimap() except +
        unordered_multimap(const unordered_multimap&) except +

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

        iterator insert(const pair[T, U]&) except +
        iterator insert(const_iterator, const pair[T, U]&) except +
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
        void swap(unordered_multimap&)
        bint operator==(const unordered_multimap&)
        bint operator!=(const unordered_multimap&)
