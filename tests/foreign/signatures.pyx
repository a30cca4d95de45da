"""Each export has the name that Cython 3.3 gives its capsule."""


cdef void of_headers(tag a, alias_t *b, link_t c, handle_t d, hook_t e, row_t f, flag_t g, colour i) noexcept:
    pass


cdef doubles of_typedefs(doubles *b, fixed *c, visitor d, plain_function *e, single *f, triple g, truth h) noexcept:
    pass


cdef const char *of_consts(const int a, const char *const *b, const_char *c, const void *d, const own *e, const doubles f) noexcept:
    pass


cdef void of_arrays(int a[3], double b[], int c[2][4], int (*d)[4]) noexcept:
    pass


cdef int of_functions(int (*a)(int, char *) except -1, void (*b)() noexcept nogil, object (*c)(object), int (*d)(int, ...) noexcept) except? -1 nogil:
    pass


cdef void of_numbers(signed char a, unsigned long long b, long double c, Py_UCS4 d, Py_UNICODE e, Py_hash_t f, size_t g, int64_t h, uint8_t *i, unsigned j, long double complex k, Py_ssize_t l, short int m) noexcept:
    pass


cdef list of_objects(dict a, type b, PyObject *c, FILE *d, str e):
    pass


cdef int of_any(int count, ...) noexcept:
    pass


cdef (int, double) of_tuple((char, own) pair) noexcept:
    pass


cdef real of_fused(real *a, doubles b, visitor c) noexcept:
    pass
cdef alias of_aliases(alias *a, couple b, vector c, const int[:, ::1] d, signed long e) noexcept: pass
cdef (own, own, unsigned long long, char *) of_long_tuple() noexcept: pass
