ctypedef void (*sighandler_t)(int number) noexcept nogil

cdef extern from "<signal.h>" nogil:
    ctypedef int sig_atomic_t
    sighandler_t SIG_DFL, SIG_IGN, SIG_ERR
    sighandler_t signal(int number, sighandler_t handler)
    int raise_ "raise"(int number)
    enum:
        SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCONT, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGKILL, SIGPIPE, SIGQUIT
        SIGSEGV, SIGSTOP, SIGTERM, SIGUSR1, SIGUSR2
