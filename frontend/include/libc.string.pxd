cdef extern from "<string.h>" nogil:
    ctypedef const char const_char
    ctypedef const signed char const_schar
    ctypedef const unsigned char const_uchar
    ctypedef const void const_void
    void *memcpy(void *target, const void *source, size_t size)
    void *memmove(void *target, const void *source, size_t size)
    void *memset(void *memory, int byte, size_t size)
    void *memchr(const void *memory, int byte, size_t size)
    void *memrchr(const void *memory, int byte, size_t size)
    int memcmp(const void *left, const void *right, size_t size)
    size_t strlen(const char *text), strnlen(const char *text, size_t limit)
    size_t strcspn(const char *text, const char *set), strspn(const char *text, const char *set)
    int strcasecmp(const char *left, const char *right), strcmp(const char *left, const char *right)
    int strcoll(const char *left, const char *right)
    int strncasecmp(const char *left, const char *right, size_t limit)
    int strncmp(const char *left, const char *right, size_t limit)
    char *strcat(char *target, const char *source), *strcpy(char *target, const char *source)
    char *strtok(char *target, const char *source)
    char *strncat(char *target, const char *source, size_t limit)
    char *strncpy(char *target, const char *source, size_t limit)
    char *strchr(const char *text, int character), *strrchr(const char *text, int character)
    char *strpbrk(const char *text, const char *sought), *strstr(const char *text, const char *sought)
    char *strdup(const char *text)
    char *strndup(const char *text, size_t limit)
    char *strerror(int number)
