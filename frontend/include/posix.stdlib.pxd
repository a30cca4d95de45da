cdef extern from "<stdlib.h>" nogil:
    int setenv(const char *name, const char *value, int overwrites), unsetenv(const char *name), putenv(char *entry)
    int posix_memalign(void **memory, size_t alignment, size_t size), mkstemp(char *template)
    char *realpath(const char *path, char *resolved)
    double drand48()
    long lrand48(), random()
    void srand48(long seed), srandom(unsigned int seed)
