from libc.string cimport const_char
from libcpp.string_view cimport string_view

cdef extern from "<string>" namespace "std::string" nogil:
    const size_t npos

cdef extern from "<string>" namespace "std" nogil:
    cppclass string:
        ctypedef char value_type
        ctypedef size_t size_type
        ctypedef ptrdiff_t difference_type

        # Iterators: random_access over value_type

        string() except +
        string(const string& s) except +
        string(const string& s, size_t pos) except +
        string(const string& s, size_t pos, size_t len) except +
        string(const char* s) except +
        string(const char* s, size_t n) except +
        string(size_t n, char c) except +
        string(const string_view& sv) except +
        string& string[InputIt](InputIt, InputIt) except +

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
        size_t length()
        size_t capacity()
        void reserve(size_t) except +
        void shrink_to_fit() except +
        void resize(size_t) except +
        void resize(size_t, char) except +

        char& operator[](size_t pos)
        char& at(size_t pos) except +
        char& front()
        char& back()
        const char* data()
        const char* c_str()
        string substr()
        string substr(size_t pos) except +
        string substr(size_t pos, size_t len) except +
        size_t copy(char* s, size_t len) except +
        size_t copy(char* s, size_t len, size_t pos) except +

        string& assign(const string& s) except +
        string& assign(const string& s, size_t subpos, size_t sublen) except +
        string& assign(const char* s) except +
        string& assign(const char* s, size_t n) except +
        string& assign(size_t n, char c) except +
        string& assign[InputIt](InputIt, InputIt) except +

        string& append(const string& s) except +
        string& append(const string& s, size_t subpos, size_t sublen) except +
        string& append(const char* s) except +
        string& append(const char* s, size_t n) except +
        string& append(size_t n, char c) except +
        string& append[InputIt](InputIt, InputIt) except +

        string& insert(size_t pos, const string& s) except +
        string& insert(size_t pos, const string& s, size_t subpos, size_t sublen) except +
        string& insert(size_t pos, const char* s) except +
        string& insert(size_t pos, const char* s, size_t n) except +
        string& insert(size_t pos, size_t n, char c) except +
        iterator insert(iterator p, char c) except +
        iterator insert(iterator p, size_t n, char c) except +
        iterator insert(iterator, iterator, iterator) except +

        string& replace(size_t pos, size_t len, const string& str) except +
        string& replace(size_t pos, size_t len, const string& str, size_t subpos, size_t sublen) except +
        string& replace(size_t pos, size_t len, const char* s) except +
        string& replace(size_t pos, size_t len, const char* s, size_t n) except +
        string& replace(size_t pos, size_t len, size_t n, char c) except +
        string& replace(iterator i1, iterator i2, const string& str) except +
        string& replace(iterator i1, iterator i2, const char* s) except +
        string& replace(iterator i1, iterator i2, const char* s, size_t n) except +
        string& replace(iterator i1, iterator i2, size_t n, char c) except +
        string& replace(iterator i1, iterator i2, iterator j1, iterator j2) except +

        string& erase() except +
        string& erase(size_t pos) except +
        string& erase(size_t pos, size_t len) except +
        iterator erase(iterator p) except +
        iterator erase(iterator first, iterator last) except +
        iterator erase(const_iterator p) except +
        iterator erase(const_iterator first, const_iterator last) except +

        void push_back(char c) except +
        void pop_back()
        void clear()
        void swap(string& other)

        size_t find(const string& s)
        size_t find(const string& s, size_t pos)
        size_t find(const char* s)
        size_t find(const char* s, size_t pos)
        size_t find(const char* s, size_t pos, size_t n)
        size_t find(char c)
        size_t find(char c, size_t pos)

        size_t rfind(const string& s)
        size_t rfind(const string& s, size_t pos)
        size_t rfind(const char* s)
        size_t rfind(const char* s, size_t pos)
        size_t rfind(const char* s, size_t pos, size_t n)
        size_t rfind(char c)
        size_t rfind(char c, size_t pos)

        size_t find_first_of(const string& s)
        size_t find_first_of(const string& s, size_t pos)
        size_t find_first_of(const char* s)
        size_t find_first_of(const char* s, size_t pos)
        size_t find_first_of(const char* s, size_t pos, size_t n)
        size_t find_first_of(char c)
        size_t find_first_of(char c, size_t pos)

        size_t find_last_of(const string& s)
        size_t find_last_of(const string& s, size_t pos)
        size_t find_last_of(const char* s)
        size_t find_last_of(const char* s, size_t pos)
        size_t find_last_of(const char* s, size_t pos, size_t n)
        size_t find_last_of(char c)
        size_t find_last_of(char c, size_t pos)

        size_t find_first_not_of(const string& s)
        size_t find_first_not_of(const string& s, size_t pos)
        size_t find_first_not_of(const char* s)
        size_t find_first_not_of(const char* s, size_t pos)
        size_t find_first_not_of(const char* s, size_t pos, size_t n)
        size_t find_first_not_of(char c)
        size_t find_first_not_of(char c, size_t pos)

        size_t find_last_not_of(const string& s)
        size_t find_last_not_of(const string& s, size_t pos)
        size_t find_last_not_of(const char* s)
        size_t find_last_not_of(const char* s, size_t pos)
        size_t find_last_not_of(const char* s, size_t pos, size_t n)
        size_t find_last_not_of(char c)
        size_t find_last_not_of(char c, size_t pos)

        bint starts_with(char c) except +
        bint starts_with(const char* s)
        bint ends_with(char c) except +
        bint ends_with(const char* s)
        bint contains(char c) except +
        bint contains(const char* s)

        int compare(const string& s)
        int compare(const char* s) except +
        int compare(size_t pos, size_t len, const string& s) except +
        int compare(size_t pos, size_t len, const string& s, size_t subpos, size_t sublen) except +
        int compare(size_t pos, size_t len, const char* s) except +
        int compare(size_t pos, size_t len, const char* s, size_t n) except +

        string operator+(const string&) except +
        string operator+(const char*) except +
        bint operator==(const string&)
        bint operator!=(const string&)
        bint operator<(const string&)
        bint operator<=(const string&)
        bint operator>(const string&)
        bint operator>=(const string&)
        bint operator==(const char*)
        bint operator!=(const char*)
        bint operator<(const char*)
        bint operator<=(const char*)
        bint operator>(const char*)
        bint operator>=(const char*)

    string to_string(int val) except +
    string to_string(unsigned val) except +
    string to_string(long val) except +
    string to_string(unsigned long val) except +
    string to_string(long long val) except +
    string to_string(unsigned long long val) except +
    string to_string(size_t val) except +
    string to_string(ssize_t val) except +
    string to_string(float val) except +
    string to_string(double val) except +
    string to_string(long double val) except +

    int stoi(const string& s) except +
    int stoi(const string& s, size_t* idx) except +
    int stoi(const string& s, size_t* idx, int base) except +
    long stol(const string& s) except +
    long stol(const string& s, size_t* idx) except +
    long stol(const string& s, size_t* idx, int base) except +
    long long stoll(const string& s) except +
    long long stoll(const string& s, size_t* idx) except +
    long long stoll(const string& s, size_t* idx, int base) except +
    unsigned long stoul(const string& s) except +
    unsigned long stoul(const string& s, size_t* idx) except +
    unsigned long stoul(const string& s, size_t* idx, int base) except +
    unsigned long long stoull(const string& s) except +
    unsigned long long stoull(const string& s, size_t* idx) except +
    unsigned long long stoull(const string& s, size_t* idx, int base) except +
    float stof(const string& s) except +
    float stof(const string& s, size_t* idx) except +
    double stod(const string& s) except +
    double stod(const string& s, size_t* idx) except +
    long double stold(const string& s) except +
    long double stold(const string& s, size_t* idx) except +
