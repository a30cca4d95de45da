cdef extern from "<locale.h>" nogil:
    enum:
        LC_ALL, LC_COLLATE, LC_CTYPE, LC_MONETARY, LC_NUMERIC, LC_TIME
    struct lconv:
        char *decimal_point
        char *thousands_sep
        char *grouping
    lconv *localeconv()
    char *setlocale(int category, const char *locale)
