cdef extern from "approximate.h":
    ctypedef struct point_t:
        double y

cdef inline double y_at(point_t *point):
    return point.y

cdef inline double y_of(point_t point):
    return point.y

cdef inline int __bumped(int value):
    return value + 1
