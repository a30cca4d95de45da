cdef extern from "<execution>" namespace "std::execution" nogil:
    cppclass sequenced_policy:
        pass

    const sequenced_policy seq

    cppclass unsequenced_policy:
        pass

    const unsequenced_policy unseq

    cppclass parallel_policy:
        pass

    const parallel_policy par

    cppclass parallel_unsequenced_policy:
        pass

    const parallel_unsequenced_policy par_unseq
