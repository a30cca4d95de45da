from libcpp.string cimport string

cdef extern from "<string_view>" namespace "std::string_view" nogil:
    const size_t npos

cdef extern from "<string_view>" namespace "std" nogil:
    cppclass string_view:
        ctypedef char value_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        cppclass const_iterator:
            const_iterator() except +
            const_iterator(const_iterator&) except +
            const value_type& operator*()
            const_iterator operator++()
            const_iterator operator++(int)
            const_iterator operator--()
            const_iterator operator--(int)
            const_iterator operator+(size_type)
            const_iterator operator-(size_type)
            difference_type operator-(const_iterator)
            bint operator==(const_iterator)
            bint operator!=(const_iterator)
            bint operator<(const_iterator)
            bint operator<=(const_iterator)
            bint operator>(const_iterator)
            bint operator>=(const_iterator)

        ctypedef const_iterator iterator

        cppclass const_reverse_iterator:
            const_reverse_iterator() except +
            const_reverse_iterator(const_reverse_iterator&) except +
            const value_type& operator*()
            const_reverse_iterator operator++()
            const_reverse_iterator operator++(int)
            const_reverse_iterator operator--()
            const_reverse_iterator operator--(int)
            const_reverse_iterator operator+(size_type)
            const_reverse_iterator operator-(size_type)
            difference_type operator-(const_reverse_iterator)
            bint operator==(const_reverse_iterator)
            bint operator!=(const_reverse_iterator)
            bint operator<(const_reverse_iterator)
            bint operator<=(const_reverse_iterator)
            bint operator>(const_reverse_iterator)
            bint operator>=(const_reverse_iterator)

        ctypedef const_reverse_iterator reverse_iterator

        string_view()
        string_view(string_view s)
        string_view(const char* s)
        string_view(const char* s, size_t n)
        string_view(const string&)
        string_view& string_view[InputIt](InputIt, InputIt)
        string_view& operator=(string_view)
        string_view& operator=(const string& s)

        const_iterator begin()
        const_iterator cbegin()
        const_iterator end()
        const_iterator cend()
        const_reverse_iterator rbegin()
        const_reverse_iterator crbegin()
        const_reverse_iterator rend()
        const_reverse_iterator crend()

        bint empty()
        size_t size()
        size_t max_size()
        size_t length()

        const char& operator[](size_t pos)
        const char& at(size_t pos) except +
        const char& front()
        const char& back()
        const char* data()
        string_view substr()
        string_view substr(size_t pos) except +
        string_view substr(size_t pos, size_t len) except +
        size_t copy(char* dest, size_t count)
        size_t copy(char* dest, size_t count, size_t pos)

        void remove_prefix(size_t n)
        void remove_suffix(size_t n)
        void swap(string_view& other)

        size_t find(string_view s)
        size_t find(string_view s, size_t pos)
        size_t find(const char* s)
        size_t find(const char* s, size_t pos)
        size_t find(const char* s, size_t pos, size_t n)
        size_t find(char c)
        size_t find(char c, size_t pos)

        size_t rfind(string_view s)
        size_t rfind(string_view s, size_t pos)
        size_t rfind(const char* s)
        size_t rfind(const char* s, size_t pos)
        size_t rfind(const char* s, size_t pos, size_t n)
        size_t rfind(char c)
        size_t rfind(char c, size_t pos)

        size_t find_first_of(string_view s)
        size_t find_first_of(string_view s, size_t pos)
        size_t find_first_of(const char* s)
        size_t find_first_of(const char* s, size_t pos)
        size_t find_first_of(const char* s, size_t pos, size_t n)
        size_t find_first_of(char c)
        size_t find_first_of(char c, size_t pos)

        size_t find_last_of(string_view s)
        size_t find_last_of(string_view s, size_t pos)
        size_t find_last_of(const char* s)
        size_t find_last_of(const char* s, size_t pos)
        size_t find_last_of(const char* s, size_t pos, size_t n)
        size_t find_last_of(char c)
        size_t find_last_of(char c, size_t pos)

        size_t find_first_not_of(string_view s)
        size_t find_first_not_of(string_view s, size_t pos)
        size_t find_first_not_of(const char* s)
        size_t find_first_not_of(const char* s, size_t pos)
        size_t find_first_not_of(const char* s, size_t pos, size_t n)
        size_t find_first_not_of(char c)
        size_t find_first_not_of(char c, size_t pos)

        size_t find_last_not_of(string_view s)
        size_t find_last_not_of(string_view s, size_t pos)
        size_t find_last_not_of(const char* s)
        size_t find_last_not_of(const char* s, size_t pos)
        size_t find_last_not_of(const char* s, size_t pos, size_t n)
        size_t find_last_not_of(char c)
        size_t find_last_not_of(char c, size_t pos)

        bint starts_with(string_view s)
        bint starts_with(const char* s)
        bint starts_with(char c)
        bint ends_with(string_view s)
        bint ends_with(const char* s)
        bint ends_with(char c)
        bint contains(string_view s)
        bint contains(const char* s)
        bint contains(char c)

        int compare(string_view s)
        int compare(const char* s) except +
        int compare(size_t pos, size_t len, string_view s) except +
        int compare(size_t pos, size_t len, string_view s, size_t subpos, size_t sublen) except +
        int compare(size_t pos, size_t len, const char* s) except +
        int compare(size_t pos, size_t len, const char* s, size_t n) except +

        bint operator==(string_view)
        bint operator!=(string_view)
        bint operator<(string_view)
        bint operator<=(string_view)
        bint operator>(string_view)
        bint operator>=(string_view)
