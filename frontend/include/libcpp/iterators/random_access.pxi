cppclass const_iterator

cppclass iterator:
    iterator() except +
    iterator(iterator&) except +
    ITEM& operator*()
    iterator operator++()
    iterator operator++(int)
    iterator operator--()
    iterator operator--(int)
    iterator operator+(size_type)
    iterator operator-(size_type)
    difference_type operator-(iterator)
    difference_type operator-(const_iterator)
    bint operator==(iterator)
    bint operator!=(iterator)
    bint operator<(iterator)
    bint operator<=(iterator)
    bint operator>(iterator)
    bint operator>=(iterator)
    bint operator==(const_iterator)
    bint operator!=(const_iterator)
    bint operator<(const_iterator)
    bint operator<=(const_iterator)
    bint operator>(const_iterator)
    bint operator>=(const_iterator)

cppclass const_iterator:
    const_iterator() except +
    const_iterator(const_iterator&) except +
    const_iterator(iterator&) except +
    const_iterator& operator=(iterator&) except +
    const ITEM& operator*()
    const_iterator operator++()
    const_iterator operator++(int)
    const_iterator operator--()
    const_iterator operator--(int)
    const_iterator operator+(size_type)
    const_iterator operator-(size_type)
    difference_type operator-(iterator)
    difference_type operator-(const_iterator)
    bint operator==(iterator)
    bint operator!=(iterator)
    bint operator<(iterator)
    bint operator<=(iterator)
    bint operator>(iterator)
    bint operator>=(iterator)
    bint operator==(const_iterator)
    bint operator!=(const_iterator)
    bint operator<(const_iterator)
    bint operator<=(const_iterator)
    bint operator>(const_iterator)
    bint operator>=(const_iterator)

cppclass const_reverse_iterator

cppclass reverse_iterator:
    reverse_iterator() except +
    reverse_iterator(reverse_iterator&) except +
    ITEM& operator*()
    reverse_iterator operator++()
    reverse_iterator operator++(int)
    reverse_iterator operator--()
    reverse_iterator operator--(int)
    reverse_iterator operator+(size_type)
    reverse_iterator operator-(size_type)
    difference_type operator-(reverse_iterator)
    difference_type operator-(const_reverse_iterator)
    bint operator==(reverse_iterator)
    bint operator!=(reverse_iterator)
    bint operator<(reverse_iterator)
    bint operator<=(reverse_iterator)
    bint operator>(reverse_iterator)
    bint operator>=(reverse_iterator)
    bint operator==(const_reverse_iterator)
    bint operator!=(const_reverse_iterator)
    bint operator<(const_reverse_iterator)
    bint operator<=(const_reverse_iterator)
    bint operator>(const_reverse_iterator)
    bint operator>=(const_reverse_iterator)

cppclass const_reverse_iterator:
    const_reverse_iterator() except +
    const_reverse_iterator(const_reverse_iterator&) except +
    const_reverse_iterator(reverse_iterator&) except +
    const_reverse_iterator& operator=(reverse_iterator&) except +
    const ITEM& operator*()
    const_reverse_iterator operator++()
    const_reverse_iterator operator++(int)
    const_reverse_iterator operator--()
    const_reverse_iterator operator--(int)
    const_reverse_iterator operator+(size_type)
    const_reverse_iterator operator-(size_type)
    difference_type operator-(reverse_iterator)
    difference_type operator-(const_reverse_iterator)
    bint operator==(reverse_iterator)
    bint operator!=(reverse_iterator)
    bint operator<(reverse_iterator)
    bint operator<=(reverse_iterator)
    bint operator>(reverse_iterator)
    bint operator>=(reverse_iterator)
    bint operator==(const_reverse_iterator)
    bint operator!=(const_reverse_iterator)
    bint operator<(const_reverse_iterator)
    bint operator<=(const_reverse_iterator)
    bint operator>(const_reverse_iterator)
    bint operator>=(const_reverse_iterator)
