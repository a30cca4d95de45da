from libcpp cimport bool as _bool
from libcpp.mutex cimport mutex, unique_lock
from libcpp.stop_token cimport stop_token

cdef extern from "<condition_variable>" namespace "std" nogil:
    enum class cv_status:
        no_timeout
        timeout

    cppclass condition_variable:
        cppclass native_handle_type:
            pass

        native_handle_type native_handle() except +

        condition_variable() except +
        void notify_one() noexcept
        void notify_all() noexcept

        void wait(unique_lock[mutex]& lock) except +
        cv_status wait_for[Duration](unique_lock[mutex]& lock, const Duration& duration) except +
        cv_status wait_until[TimePoint](unique_lock[mutex]& lock, const TimePoint& time_point) except +

        void wait[Predicate](unique_lock[mutex]& lock, Predicate pred) except +
        _bool wait_for[Duration, Predicate](unique_lock[mutex]& lock, const Duration& duration, Predicate pred) except +
        _bool wait_until[TimePoint, Predicate](unique_lock[mutex]& lock, const TimePoint& time_point, Predicate pred) except +

    cppclass condition_variable_any:
        condition_variable_any() except +
        void notify_one() noexcept
        void notify_all() noexcept

        void wait[Lock](Lock& lock) except +
        cv_status wait_for[Lock, Duration](Lock& lock, const Duration& duration) except +
        cv_status wait_until[Lock, TimePoint](Lock& lock, const TimePoint& time_point) except +

        void wait[Lock, Predicate](Lock& lock, Predicate pred) except +
        _bool wait[Lock, Predicate](Lock& lock, stop_token stoken, Predicate pred) except +
        _bool wait_for[Lock, Duration, Predicate](Lock& lock, const Duration& duration, Predicate pred) except +
        _bool wait_for[Lock, Duration, Predicate](Lock& lock, stop_token stoken, const Duration& duration, Predicate pred) except +
        _bool wait_until[Lock, TimePoint, Predicate](Lock& lock, const TimePoint& time_point, Predicate pred) except +
        _bool wait_until[Lock, TimePoint, Predicate](Lock& lock, stop_token stoken, const TimePoint& time_point, Predicate pred) except +

    void notify_all_at_thread_exit(condition_variable& cv, unique_lock[mutex]& lock) except +

# These let go of the GIL while they wait. A predicate has the GIL if the caller has it.
cdef extern from * nogil:
    """
    #include <functional>
    namespace pyl_std {
    #define PYL_WAITING(name, method) struct name { template <class C, class... A> static auto on(C &cv, A &&...a) -> decltype(cv.method(a...)) { return cv.method(a...); } };
    PYL_WAITING(waiting, wait)
    PYL_WAITING(waiting_for, wait_for)
    PYL_WAITING(waiting_until, wait_until)
    #undef PYL_WAITING

    // `Named` takes the template arguments that a call spells out, so that the others are deduced.
    template <class How> struct wait {
        template <class... Named, class... A> static auto run(A &&...all) -> decltype(How::on(all...)) {
            without_gil released;
            return How::on(all...);
        }
    };

    // The predicate comes last, after none, one or both of a stop token and a time.
    template <class How, class Adapter> class wait_with {
        template <class P, class... A>
        static auto on(P &given, A &...others) -> decltype(How::on(others..., std::function<bool()>())) {
            auto predicate = Adapter::of(given);
            without_gil released;
            return How::on(others..., [&]() -> bool { return released.as_before(predicate); });
        }

      public:
        template <class... Named, class C, class L, class P>
        static auto run(C &cv, L &lock, P &&last) -> decltype(on(last, cv, lock)) { return on(last, cv, lock); }
        template <class... Named, class C, class L, class A, class P>
        static auto run(C &cv, L &lock, A &&a, P &&last) -> decltype(on(last, cv, lock, a)) { return on(last, cv, lock, a); }
        template <class... Named, class C, class L, class A, class B, class P>
        static auto run(C &cv, L &lock, A &&a, B &&b, P &&last) -> decltype(on(last, cv, lock, a, b)) { return on(last, cv, lock, a, b); }
    };

    struct native_predicate { template <class P> static P of(P given) { return given; } };
    struct python_predicate { static python_call of(PyObject *given) { return {given, true}; } };
    template <class How> using wait_by = wait_with<How, native_predicate>;
    template <class How> using wait_by_object = wait_with<How, python_predicate>;
    }
    """
    void py_safe_wait "pyl_std::wait<pyl_std::waiting>::run"(condition_variable& cv, unique_lock[mutex]& lock) except +
    cv_status py_safe_wait_for "pyl_std::wait<pyl_std::waiting_for>::run"[Duration](condition_variable& cv, unique_lock[mutex]& lock, const Duration& duration) except +
    cv_status py_safe_wait_until "pyl_std::wait<pyl_std::waiting_until>::run"[TimePoint](condition_variable& cv, unique_lock[mutex]& lock, const TimePoint& timepoint) except +
    void py_safe_wait "pyl_std::wait<pyl_std::waiting>::run"[Lock](condition_variable_any& cv, Lock& lock) except +
    cv_status py_safe_wait_for "pyl_std::wait<pyl_std::waiting_for>::run"[Lock, Duration](condition_variable_any& cv, Lock& lock, const Duration& duration) except +
    cv_status py_safe_wait_until "pyl_std::wait<pyl_std::waiting_until>::run"[Lock, TimePoint](condition_variable_any& cv, Lock& lock, const TimePoint& timepoint) except +

    void py_safe_wait "pyl_std::wait_by<pyl_std::waiting>::run"[Predicate](condition_variable& cv, unique_lock[mutex]& lock, Predicate predicate) except +
    _bool py_safe_wait_for "pyl_std::wait_by<pyl_std::waiting_for>::run"[Duration, Predicate](condition_variable& cv, unique_lock[mutex]& lock, const Duration& duration, Predicate pred) except +
    _bool py_safe_wait_until "pyl_std::wait_by<pyl_std::waiting_until>::run"[TimePoint, Predicate](condition_variable& cv, unique_lock[mutex]& lock, const TimePoint& timepoint, Predicate pred) except +
    void py_safe_wait "pyl_std::wait_by<pyl_std::waiting>::run"[Lock, Predicate](condition_variable_any& cv, Lock& lock, Predicate predicate) except +
    _bool py_safe_wait "pyl_std::wait_by<pyl_std::waiting>::run"[Lock, Predicate](condition_variable_any& cv, Lock& lock, stop_token stoken, Predicate predicate) except +
    _bool py_safe_wait_for "pyl_std::wait_by<pyl_std::waiting_for>::run"[Lock, Duration, Predicate](condition_variable_any& cv, Lock& lock, const Duration& duration, Predicate pred) except +
    _bool py_safe_wait_for "pyl_std::wait_by<pyl_std::waiting_for>::run"[Lock, Duration, Predicate](condition_variable_any& cv, Lock& lock, stop_token stoken, const Duration& duration, Predicate pred) except +
    _bool py_safe_wait_until "pyl_std::wait_by<pyl_std::waiting_until>::run"[Lock, TimePoint, Predicate](condition_variable_any& cv, Lock& lock, const TimePoint& timepoint, Predicate pred) except +
    _bool py_safe_wait_until "pyl_std::wait_by<pyl_std::waiting_until>::run"[Lock, TimePoint, Predicate](condition_variable_any& cv, Lock& lock, stop_token stoken, const TimePoint& timepoint, Predicate pred) except +

cdef extern from *:
    void py_safe_object_wait "pyl_std::wait_by_object<pyl_std::waiting>::run"(condition_variable& cv, unique_lock[mutex]& lock, object predicate) except +
    _bool py_safe_object_wait_for "pyl_std::wait_by_object<pyl_std::waiting_for>::run"[Duration](condition_variable& cv, unique_lock[mutex]& lock, const Duration& duration, object pred) except +
    _bool py_safe_object_wait_until "pyl_std::wait_by_object<pyl_std::waiting_until>::run"[TimePoint](condition_variable& cv, unique_lock[mutex]& lock, const TimePoint& timepoint, object pred) except +
    void py_safe_object_wait "pyl_std::wait_by_object<pyl_std::waiting>::run"[Lock](condition_variable_any& cv, Lock& lock, object predicate) except +
    _bool py_safe_object_wait "pyl_std::wait_by_object<pyl_std::waiting>::run"[Lock](condition_variable_any& cv, Lock& lock, stop_token stoken, object predicate) except +
    _bool py_safe_object_wait_for "pyl_std::wait_by_object<pyl_std::waiting_for>::run"[Lock, Duration](condition_variable_any& cv, Lock& lock, const Duration& duration, object pred) except +
    _bool py_safe_object_wait_for "pyl_std::wait_by_object<pyl_std::waiting_for>::run"[Lock, Duration](condition_variable_any& cv, Lock& lock, stop_token stoken, const Duration& duration, object pred) except +
    _bool py_safe_object_wait_until "pyl_std::wait_by_object<pyl_std::waiting_until>::run"[Lock, TimePoint](condition_variable_any& cv, Lock& lock, const TimePoint& timepoint, object pred) except +
    _bool py_safe_object_wait_until "pyl_std::wait_by_object<pyl_std::waiting_until>::run"[Lock, TimePoint](condition_variable_any& cv, Lock& lock, stop_token stoken, const TimePoint& timepoint, object pred) except +
