from posix.types cimport mode_t, off_t

cdef extern from "<fcntl.h>" nogil:
    enum:
        FD_CLOEXEC, F_DUPFD, F_GETFD, F_GETFL, F_SETFD, F_SETFL, O_ACCMODE, O_APPEND, O_CLOEXEC, O_CREAT
        O_DIRECTORY, O_EXCL, O_NONBLOCK, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY, SEEK_CUR, SEEK_END, SEEK_SET
    int open(const char *path, int flags, ...), creat(const char *path, mode_t mode), fcntl(int file, int command, ...)
