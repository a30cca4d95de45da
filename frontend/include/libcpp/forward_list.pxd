cdef extern from "<forward_list>" namespace "std" nogil:
    cppclass forward_list[T, ALLOCATOR=*]:
        ctypedef T value_type
        ctypedef ALLOCATOR allocator_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        cppclass iterator:
            iterator() except +
            iterator(iterator&) except +
            T& operator*()
            iterator operator++()
            iterator operator++(int)
            bint operator==(iterator)
            bint operator!=(iterator)

        cppclass const_iterator(iterator):
            pass

        forward_list() except +
        forward_list(const forward_list&) except +
        forward_list(size_t, const T&) except +

        iterator before_begin()
        const_iterator const_before_begin "before_begin"()
        iterator begin()
        const_iterator const_begin "begin"()
        iterator end()
        const_iterator const_end "end"()

        bint empty()
        size_t max_size()
        void resize(size_t)
        void resize(size_t, const T&)

        T& front()
        void push_front(const T&)
        void pop_front()

        void assign(size_t, const T&)
        iterator insert_after(iterator, const T&)
        void insert_after(iterator, size_t, const T&)
        iterator erase_after(iterator)
        iterator erase_after(iterator, iterator)

        void splice_after(iterator, forward_list&)
        void splice_after(iterator, forward_list&, iterator)
        void splice_after(iterator, forward_list&, iterator, iterator)
        void remove(const T&)
        void remove_if[Predicate](Predicate)
        void unique()
        void unique[Predicate](Predicate)
        void merge(forward_list&)
        void merge[Compare](forward_list&, Compare)
        void sort()
        void sort[Compare](Compare)
        void reverse()

        void clear()
        void swap(forward_list&)
        bint operator==(const forward_list&)
        bint operator!=(const forward_list&)
        bint operator<(const forward_list&)
        bint operator<=(const forward_list&)
        bint operator>(const forward_list&)
        bint operator>=(const forward_list&)
