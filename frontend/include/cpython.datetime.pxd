from cpython cimport PyObject

cdef extern from "datetime.h":
    ctypedef class datetime.date [object PyDateTime_Date]:
        pass
    ctypedef class datetime.time [object PyDateTime_Time]:
        pass
    ctypedef class datetime.datetime [object PyDateTime_DateTime]:
        pass
    ctypedef class datetime.timedelta [object PyDateTime_Delta]:
        pass
    ctypedef class datetime.tzinfo [object PyDateTime_TZInfo]:
        pass
    void *PyDateTime_IMPORT
    int PyDateTime_GET_YEAR(object o), PyDateTime_GET_MONTH(object o), PyDateTime_GET_DAY(object o)
    int PyDateTime_TIME_GET_HOUR(object o), PyDateTime_TIME_GET_MINUTE(object o)
    int PyDateTime_TIME_GET_SECOND(object o), PyDateTime_TIME_GET_MICROSECOND(object o)
    int PyDateTime_TIME_GET_FOLD(object o), PyDateTime_DATE_GET_HOUR(object o), PyDateTime_DATE_GET_MINUTE(object o)
    int PyDateTime_DATE_GET_SECOND(object o), PyDateTime_DATE_GET_MICROSECOND(object o)
    int PyDateTime_DATE_GET_FOLD(object o), PyDateTime_DELTA_GET_DAYS(object o)
    int PyDateTime_DELTA_GET_SECONDS(object o), PyDateTime_DELTA_GET_MICROSECONDS(object o)
    PyObject *PyDateTime_DATE_GET_TZINFO(object o), *PyDateTime_TIME_GET_TZINFO(object o)
    bint PyDate_Check(object o), PyDate_CheckExact(object o), PyDateTime_Check(object o)
    bint PyDateTime_CheckExact(object o), PyDelta_Check(object o), PyDelta_CheckExact(object o)
    bint PyTime_Check(object o), PyTime_CheckExact(object o), PyTZInfo_Check(object o)
    bint PyTZInfo_CheckExact(object o)
    object PyTimeZone_FromOffset(object offset), PyTimeZone_FromOffsetAndName(object offset, object name)
    object PyDateTime_TimeZone_UTC

cdef inline void import_datetime() noexcept:
    PyDateTime_IMPORT

cdef inline date date_new(int year, int month, int day):
    return date(year, month, day)

cdef inline time time_new(int hour, int minute, int second, int microsecond, object tz, int fold=0):
    return time(hour, minute, second, microsecond, tz, fold=fold)

cdef inline datetime datetime_new(int year, int month, int day, int hour, int minute, int second, int microsecond,
                                  object tz, int fold=0):
    return datetime(year, month, day, hour, minute, second, microsecond, tz, fold=fold)

cdef inline timedelta timedelta_new(int days, int seconds, int microseconds):
    return timedelta(days, seconds, microseconds)

cdef inline object timezone_new(object offset, object name=None):
    return PyTimeZone_FromOffset(offset) if name is None else PyTimeZone_FromOffsetAndName(offset, name)

cdef inline date date_from_timestamp(timestamp):
    return date.fromtimestamp(timestamp)

cdef inline datetime datetime_from_timestamp(timestamp, tz=None):
    return datetime.fromtimestamp(timestamp, tz)

cdef inline object get_utc():
    return PyDateTime_TimeZone_UTC

cdef inline object time_tzinfo(object o):
    return <object>PyDateTime_TIME_GET_TZINFO(o)

cdef inline object datetime_tzinfo(object o):
    return <object>PyDateTime_DATE_GET_TZINFO(o)

cdef inline double total_seconds(timedelta o) noexcept:
    return (timedelta_days(o) * 86400.0 + timedelta_seconds(o)) + timedelta_microseconds(o) / 1e6

cdef extern from "datetime.h":
    int date_year "PyDateTime_GET_YEAR"(object o)
    int date_month "PyDateTime_GET_MONTH"(object o)
    int date_day "PyDateTime_GET_DAY"(object o)
    int time_hour "PyDateTime_TIME_GET_HOUR"(object o)
    int time_minute "PyDateTime_TIME_GET_MINUTE"(object o)
    int time_second "PyDateTime_TIME_GET_SECOND"(object o)
    int time_microsecond "PyDateTime_TIME_GET_MICROSECOND"(object o)
    int time_fold "PyDateTime_TIME_GET_FOLD"(object o)
    int datetime_year "PyDateTime_GET_YEAR"(object o)
    int datetime_month "PyDateTime_GET_MONTH"(object o)
    int datetime_day "PyDateTime_GET_DAY"(object o)
    int datetime_hour "PyDateTime_DATE_GET_HOUR"(object o)
    int datetime_minute "PyDateTime_DATE_GET_MINUTE"(object o)
    int datetime_second "PyDateTime_DATE_GET_SECOND"(object o)
    int datetime_microsecond "PyDateTime_DATE_GET_MICROSECOND"(object o)
    int datetime_fold "PyDateTime_DATE_GET_FOLD"(object o)
    int timedelta_days "PyDateTime_DELTA_GET_DAYS"(object o)
    int timedelta_seconds "PyDateTime_DELTA_GET_SECONDS"(object o)
    int timedelta_microseconds "PyDateTime_DELTA_GET_MICROSECONDS"(object o)
