cdef extern from "<utility>" namespace "std" nogil:
    cppclass pair[T, U]:
        ctypedef T first_type
        ctypedef U second_type

        T first
        U second

        pair() except +
        pair(pair&) except +
        pair(T&, U&) except +

        bint operator==(const pair&)
        bint operator!=(const pair&)
        bint operator<(const pair&)
        bint operator<=(const pair&)
        bint operator>(const pair&)
        bint operator>=(const pair&)

cdef extern from * namespace "pyl_std" nogil:
    """
    #include <type_traits>
    #include <utility>
    namespace pyl_std {
    // A call may name the template's argument, and then std::move would refuse an lvalue.
    template <class T> typename std::remove_reference<T>::type &&move(T &value) noexcept { return std::move(value); }
    template <class T> typename std::remove_reference<T>::type &&move(T &&value) noexcept { return std::move(value); }
    }
    """
    T move[T](T)
