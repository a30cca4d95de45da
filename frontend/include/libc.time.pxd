cdef extern from "<time.h>" nogil:
    ctypedef long clock_t
    ctypedef long time_t
    const clock_t CLOCKS_PER_SEC
    struct tm:
        int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst
        long tm_gmtoff
        char *tm_zone
    struct timespec:
        time_t tv_sec
        long tv_nsec
    clock_t clock()
    time_t time(time_t *result), mktime(tm *parts)
    double difftime(time_t end, time_t start)
    tm *gmtime(const time_t *moment)
    tm *localtime(const time_t *moment)
    tm *gmtime_r(const time_t *moment, tm *parts)
    tm *localtime_r(const time_t *moment, tm *parts)
    char *asctime(const tm *parts)
    char *asctime_r(const tm *parts, char *text)
    char *ctime(const time_t *moment)
    char *ctime_r(const time_t *moment, char *text)
    char *strptime(const char *text, const char *format, tm *parts)
    size_t strftime(char *text, size_t size, const char *format, const tm *parts)
    void tzset()
    enum:
        TIME_UTC
    int timespec_get(timespec *now, int base)
