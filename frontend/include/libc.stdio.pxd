from libc.string cimport const_char, const_void

cdef extern from "<stdio.h>" nogil:
    ctypedef struct FILE
    FILE *stdin
    FILE *stdout
    FILE *stderr
    enum:
        BUFSIZ, EOF, FILENAME_MAX, FOPEN_MAX, SEEK_CUR, SEEK_END, SEEK_SET, _IOFBF, _IOLBF, _IONBF
    FILE *fopen(const char *path, const char *mode)
    FILE *freopen(const char *path, const char *mode, FILE *stream)
    FILE *fdopen(int descriptor, const char *mode)
    FILE *tmpfile()
    int fclose(FILE *stream), feof(FILE *stream), ferror(FILE *stream), fflush(FILE *stream), fgetc(FILE *stream)
    int fileno(FILE *stream), getc(FILE *stream)
    void clearerr(FILE *stream), rewind(FILE *stream)
    int fputc(int character, FILE *stream), putc(int character, FILE *stream), ungetc(int character, FILE *stream)
    int getchar(), putchar(int character), puts(const char *text), fputs(const char *text, FILE *stream)
    int remove(const char *path), rename(const char *old, const char *new)
    int fseek(FILE *stream, long offset, int whence), setvbuf(FILE *stream, char *buffer, int mode, size_t size)
    long ftell(FILE *stream)
    void perror(const char *prefix), setbuf(FILE *stream, char *buffer)
    char *fgets(char *text, int size, FILE *stream)
    ssize_t getline(char **line, size_t *size, FILE *stream)
    size_t fread(void *data, size_t size, size_t count, FILE *stream)
    size_t fwrite(const void *data, size_t size, size_t count, FILE *stream)
    int printf(const char *format, ...), scanf(const char *format, ...)
    int fprintf(FILE *stream, const char *format, ...), fscanf(FILE *stream, const char *format, ...)
    int sprintf(char *text, const char *format, ...), sscanf(const char *text, const char *format, ...)
    int snprintf(char *text, size_t size, const char *format, ...)
