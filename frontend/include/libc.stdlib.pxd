from libc.string cimport const_char, const_void

cdef extern from "<stdlib.h>" nogil:
    const int EXIT_SUCCESS "0"
    const int EXIT_FAILURE "1"
    const int RAND_MAX "2147483647"
    ctypedef struct div_t:
        int quot, rem
    ctypedef struct ldiv_t:
        long quot, rem
    div_t div(int numerator, int denominator)
    ldiv_t ldiv(long numerator, long denominator)
    void *malloc(size_t size)
    void *calloc(size_t count, size_t size)
    void *realloc(void *memory, size_t size)
    void *aligned_alloc(size_t alignment, size_t size)
    void free(void *memory), abort(), exit(int status), _Exit(int status), srand(unsigned int seed)
    int abs(int x), atoi(const char *text), rand(), system(const char *command)
    long labs(long x), atol(const char *text), strtol(const char *text, char **end, int base)
    long long llabs(long long x), atoll(const char *text), strtoll(const char *text, char **end, int base)
    unsigned long strtoul(const char *text, char **end, int base)
    unsigned long long strtoull(const char *text, char **end, int base)
    double atof(const char *text), strtod(const char *text, char **end)
    float strtof(const char *text, char **end)
    char *getenv(const char *name)
    void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
    void *bsearch(const void *key, const void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *))
