from posix.types cimport gid_t, off_t, pid_t, uid_t, useconds_t

cdef extern from "<unistd.h>" nogil:
    enum:
        F_OK, R_OK, W_OK, X_OK, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, _SC_NPROCESSORS_ONLN, _SC_PAGESIZE
    int close(int file), dup(int file), fsync(int file), isatty(int file)
    int chdir(const char *path), rmdir(const char *path), unlink(const char *path)
    int access(const char *path, int mode), dup2(int file, int other), ftruncate(int file, off_t size)
    int pipe(int *files), usleep(useconds_t time)
    unsigned int sleep(unsigned int seconds), alarm(unsigned int seconds)
    ssize_t read(int file, void *data, size_t size), pread(int file, void *data, size_t size, off_t offset)
    ssize_t write(int file, const void *data, size_t size), pwrite(int file, const void *data, size_t size, off_t offset)
    off_t lseek(int file, off_t offset, int whence)
    pid_t fork(), getpid(), getppid()
    uid_t getuid(), geteuid()
    gid_t getgid(), getegid()
    long sysconf(int name)
    char *getcwd(char *path, size_t size)
    void _exit(int status)
