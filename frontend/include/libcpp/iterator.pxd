from libc.stddef cimport ptrdiff_t

cdef extern from "<iterator>" namespace "std" nogil:
    cppclass input_iterator_tag:
        pass

    cppclass forward_iterator_tag(input_iterator_tag):
        pass

    cppclass bidirectional_iterator_tag(forward_iterator_tag):
        pass

    cppclass random_access_iterator_tag(bidirectional_iterator_tag):
        pass

    cppclass output_iterator_tag:
        pass

    cppclass iterator[Category, T, Distance, Pointer, Reference]:
        pass

    cppclass back_insert_iterator[T](iterator[output_iterator_tag, void, void, void, void]):
        pass

    back_insert_iterator[Container] back_inserter[Container](Container&)

    cppclass front_insert_iterator[T](iterator[output_iterator_tag, void, void, void, void]):
        pass

    front_insert_iterator[Container] front_inserter[Container](Container&)

    cppclass insert_iterator[T](iterator[output_iterator_tag, void, void, void, void]):
        pass

    insert_iterator[Container] inserter[Container, It](Container&, It)

    ptrdiff_t distance[It](It first, It last)
