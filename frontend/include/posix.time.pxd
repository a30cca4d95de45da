from libc.time cimport timespec
from posix.types cimport clockid_t, suseconds_t, time_t

cdef extern from "<sys/time.h>" nogil:
    enum:
        CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_REALTIME, CLOCK_THREAD_CPUTIME_ID, ITIMER_PROF
        ITIMER_REAL, ITIMER_VIRTUAL
    struct timeval:
        time_t tv_sec
        suseconds_t tv_usec
    struct itimerval:
        timeval it_interval, it_value
    int clock_getres(clockid_t clock, timespec *resolution), clock_gettime(clockid_t clock, timespec *now)
    int nanosleep(const timespec *time, timespec *left), gettimeofday(timeval *now, void *zone)
    int getitimer(int which, itimerval *timer), setitimer(int which, const itimerval *timer, itimerval *old)
