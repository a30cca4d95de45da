from libc.stdint cimport int64_t, uint8_t
from libc.stdio cimport FILE
from libc.string cimport const_char
from cpython.object cimport PyObject

cdef extern from *:
    """
    typedef struct tag { int a; } alias_t, *link_t;
    typedef void *handle_t;
    typedef int (*hook_t)(int);
    typedef double row_t[3];
    typedef int flag_t;
    enum colour { RED };
    """
    struct tag:
        int a
    ctypedef tag alias_t
    ctypedef tag *link_t
    ctypedef void *handle_t
    ctypedef int (*hook_t)(int) noexcept
    ctypedef double row_t[3]
    ctypedef bint flag_t
    enum colour:
        RED

cdef struct own:
    int a

ctypedef double *doubles
ctypedef const double fixed
ctypedef int (*visitor)(own *, void *) except -1 nogil
ctypedef int plain_function(int) noexcept
ctypedef float complex single
ctypedef int triple[3]
ctypedef bint truth

ctypedef fused real:
    float
    double

cdef void of_headers(tag a, alias_t *b, link_t c, handle_t d, hook_t e, row_t f, flag_t g, colour i) noexcept
cdef doubles of_typedefs(doubles *b, fixed *c, visitor d, plain_function *e, single *f, triple g, truth h) noexcept
cdef const char *of_consts(const int a, const char *const *b, const_char *c, const void *d, const own *e, const doubles f) noexcept
cdef void of_arrays(int a[3], double b[], int c[2][4], int (*d)[4]) noexcept
cdef int of_functions(int (*a)(int, char *) except -1, void (*b)() noexcept nogil, object (*c)(object), int (*d)(int, ...) noexcept) except? -1 nogil
cdef void of_numbers(signed char a, unsigned long long b, long double c, Py_UCS4 d, Py_UNICODE e, Py_hash_t f, size_t g, int64_t h, uint8_t *i, unsigned j, long double complex k, Py_ssize_t l, short int m) noexcept
cdef list of_objects(dict a, type b, PyObject *c, FILE *d, str e)
cdef int of_any(int count, ...) noexcept
cdef (int, double) of_tuple((char, own) pair) noexcept
cdef real of_fused(real *a, doubles b, visitor c) noexcept

ctypedef own alias
ctypedef (int, int) couple
ctypedef double[:] vector

cdef alias of_aliases(alias *a, couple b, vector c, const int[:, ::1] d, signed long e) noexcept
cdef (own, own, unsigned long long, char *) of_long_tuple() noexcept

cdef double[:] some_view
cdef doubles some_doubles
cdef int table[4]
cdef visitor some_visitor
cdef object thing
