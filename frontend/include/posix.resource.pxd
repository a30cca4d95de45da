from posix.time cimport timeval
from posix.types cimport id_t

cdef extern from "<sys/resource.h>" nogil:
    enum:
        PRIO_PGRP, PRIO_PROCESS, PRIO_USER, RLIMIT_AS, RLIMIT_CORE, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE
        RLIMIT_NOFILE, RLIMIT_STACK, RUSAGE_CHILDREN, RUSAGE_SELF
    ctypedef unsigned long rlim_t
    const rlim_t RLIM_INFINITY
    struct rlimit:
        rlim_t rlim_cur, rlim_max
    struct rusage:
        timeval ru_utime, ru_stime
        long ru_maxrss, ru_minflt, ru_majflt, ru_inblock, ru_oublock, ru_nvcsw, ru_nivcsw
    int getpriority(int which, id_t who), setpriority(int which, id_t who, int priority)
    int getrlimit(int resource, rlimit *limit), setrlimit(int resource, const rlimit *limit)
    int getrusage(int who, rusage *usage)
