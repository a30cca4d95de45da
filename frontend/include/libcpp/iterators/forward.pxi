cppclass const_iterator

cppclass iterator:
    iterator() except +
    iterator(iterator&) except +
    ITEM& operator*()
    iterator operator++()
    iterator operator++(int)
    bint operator==(iterator)
    bint operator!=(iterator)
    bint operator==(const_iterator)
    bint operator!=(const_iterator)

cppclass const_iterator:
    const_iterator() except +
    const_iterator(const_iterator&) except +
    const_iterator(iterator&) except +
    const_iterator& operator=(iterator&) except +
    const ITEM& operator*()
    const_iterator operator++()
    const_iterator operator++(int)
    bint operator==(iterator)
    bint operator!=(iterator)
    bint operator==(const_iterator)
    bint operator!=(const_iterator)
