cdef extern from "<sys/types.h>" nogil:
    ctypedef int clockid_t
    ctypedef int pid_t
    ctypedef unsigned int gid_t
    ctypedef unsigned int id_t
    ctypedef unsigned int mode_t
    ctypedef unsigned int uid_t
    ctypedef unsigned int useconds_t
    ctypedef long blkcnt_t
    ctypedef long off_t
    ctypedef long suseconds_t
    ctypedef long time_t
    ctypedef unsigned long dev_t
    ctypedef unsigned long ino_t
