from libc.time cimport localtime_r, time_t, tm
from posix.time cimport CLOCK_MONOTONIC, CLOCK_REALTIME, clock_gettime, timespec

cdef inline long long nanoseconds_of(int clock) noexcept nogil:
    cdef timespec now
    clock_gettime(clock, &now)
    return now.tv_sec * 1000000000 + now.tv_nsec

cdef inline long long time_ns() noexcept nogil:
    return nanoseconds_of(CLOCK_REALTIME)

cdef inline double time() noexcept nogil:
    return nanoseconds_of(CLOCK_REALTIME) / 1e9

cdef inline long long monotonic_ns() noexcept nogil:
    return nanoseconds_of(CLOCK_MONOTONIC)

cdef inline double monotonic() noexcept nogil:
    return nanoseconds_of(CLOCK_MONOTONIC) / 1e9

cdef inline long long perf_counter_ns() noexcept nogil:
    return nanoseconds_of(CLOCK_MONOTONIC)

cdef inline double perf_counter() noexcept nogil:
    return nanoseconds_of(CLOCK_MONOTONIC) / 1e9

# The members count as those of Python's `time.localtime()` do.
cdef inline tm localtime() except * nogil:
    cdef time_t now = nanoseconds_of(CLOCK_REALTIME) // 1000000000
    cdef tm parts
    localtime_r(&now, &parts)
    parts.tm_year += 1900
    parts.tm_mon += 1
    parts.tm_yday += 1
    parts.tm_wday = (parts.tm_wday + 6) % 7
    return parts
