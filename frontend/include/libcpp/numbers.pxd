cdef extern from "<numbers>" namespace "std::numbers" nogil:
    const double e
    const double egamma
    const double inv_pi
    const double inv_sqrt3
    const double inv_sqrtpi
    const double ln10
    const double ln2
    const double log10e
    const double log2e
    const double phi
    const double pi
    const double sqrt2
    const double sqrt3
