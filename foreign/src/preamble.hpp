/* What the shim needs in C++. It follows `preamble.h`, and gives the macros there their meaning in this language. */
#include <cstring>
#include <ios>
#include <memory>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <typeinfo>
#include <utility>

#ifndef _Bool
#define _Bool bool
#endif
#ifndef _Alignof
#define _Alignof alignof
#define _Static_assert static_assert
#endif
#undef PYL_IS_ARRAY
#undef PYL_FACTS
#undef PYL_LARGER
#undef PYL_WITHOUT_FRAME
#undef PYL_SUM_FITS
#undef PYL_DIFFERENCE_FITS
#undef PYL_PRODUCT_FITS
#define PYL_IS_ARRAY(...) std::is_array<__VA_ARGS__>::value
#define PYL_FACTS(...) pyl_cpp::facts<typename std::remove_cv<__VA_ARGS__>::type>::value
#define PYL_WITHOUT_FRAME __attribute__((unused)) int setjmp, _setjmp, sigsetjmp, __sigsetjmp, __builtin_alloca;
#define PYL_LARGER(...) pyl_cpp::larger(__VA_ARGS__)
#define PYL_FITS(test, a, b)                                                                                           \
    __extension__({                                                                                                    \
        __typeof__(+a) pyl_outcome;                                                                                    \
        (intptr_t)!test(a, b, &pyl_outcome);                                                                           \
    })
#define PYL_SUM_FITS(a, b) PYL_FITS(__builtin_add_overflow, a, b)
#define PYL_DIFFERENCE_FITS(a, b) PYL_FITS(__builtin_sub_overflow, a, b)
#define PYL_PRODUCT_FITS(a, b) PYL_FITS(__builtin_mul_overflow, a, b)
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace pyl_cpp {

constexpr size_t larger(size_t first, size_t second) {
    return first < second ? second : first;
}

/* Lets any type stand where only a name can. */
template <class T> using same = T;

/* An argument of a template, by its position. */
template <size_t N, class... A> struct nth;
template <class T, class... A> struct nth<0, T, A...> {
    using type = T;
};
template <size_t N, class T, class... A> struct nth<N, T, A...> : nth<N - 1, A...> {};
template <size_t N, class T> struct argument;
template <size_t N, template <class...> class C, class... A> struct argument<N, C<A...>> : nth<N, A...> {};

/* Lets a value that is no variable be passed for a reference. */
template <class T> inline T &lvalue(T &&value) {
    return value;
}

/* The object that a function gives. One that is no variable is a constant, of which each thread keeps a copy. */
template <class F> inline auto lasting(F give, std::true_type) -> decltype(give()) {
    return give();
}
template <class F, class T = typename std::decay<decltype(std::declval<F>()())>::type>
inline T &lasting(F give, std::false_type) {
    static thread_local T last = give();
    return last;
}
template <class F>
inline auto lasting(F give) -> decltype(lasting(give, std::is_lvalue_reference<decltype(give())>())) {
    return lasting(give, std::is_lvalue_reference<decltype(give())>());
}

template <size_t N, class T> inline long long enum_value(T value) {
    static_assert(!std::is_enum<T>::value || sizeof(T) <= N, "this enum needs its underlying type to be declared");
    return (long long)value;
}

template <class T, bool = std::is_enum<T>::value> struct facts {
    static constexpr bool is_wide = std::is_same<T, __int128>::value || std::is_same<T, unsigned __int128>::value;
    static constexpr bool is_number = std::is_arithmetic<T>::value || is_wide;
    static constexpr int kind = std::is_same<T, bool>::value                                   ? 'b'
                                : std::is_floating_point<T>::value                             ? 'f'
                                : std::is_signed<T>::value || std::is_same<T, __int128>::value ? 'i'
                                : is_number                                                    ? 'u'
                                : std::is_array<T>::value                                      ? 'a'
                                : std::is_pointer<T>::value                                    ? 'p'
                                                                                               : 'o';
    static constexpr int value = kind + 256 * sizeof(typename std::conditional<is_number, T, char>::type) * is_number;
};
template <class T> struct facts<T, true> : facts<typename std::underlying_type<T>::type> {};

/* The life of an object. `is_alive` lies beside storage that may or may not hold one. */
template <class T> inline void destroy(T &object) {
    object.~T();
}
template <class T, size_t N> inline void destroy(T (&items)[N]) {
    for (size_t i = N; i--;)
        destroy(items[i]);
}

/* If a constructor throws, these leave no object behind. */
template <class T> inline void construct(T &place) {
    ::new ((void *)std::addressof(place)) T();
}
template <class T, size_t N> inline void construct(T (&items)[N]) {
    size_t count = 0;
    try {
        for (; count < N; count++)
            construct(items[count]);
    } catch (...) {
        while (count--)
            destroy(items[count]);
        throw;
    }
}
template <class T, class U, class... Rest> inline void construct(T &first, U &second, Rest &...rest) {
    construct(first);
    try {
        construct(second, rest...);
    } catch (...) {
        destroy(first);
        throw;
    }
}

template <class T> inline void drop(T &object, int &is_alive) {
    if (is_alive) {
        is_alive = 0;
        destroy(object);
    }
}

template <class T, class V> inline void assign(T &object, V &&value) {
    object = std::forward<V>(value);
}
template <class T, class V, size_t N> inline void assign(T (&items)[N], V &&values) {
    for (size_t i = 0; i < N; i++)
        assign(items[i], values[i]);
}

template <class T, class V> inline void initialize(T &place, V &&value) {
    ::new ((void *)std::addressof(place)) T(std::forward<V>(value));
}
template <class T, class V, size_t N> inline void initialize(T (&items)[N], V &&values) {
    for (size_t i = 0; i < N; i++)
        initialize(items[i], values[i]);
}

template <class T, class V> inline void store(T &place, int &is_alive, V &&value) {
    if (is_alive)
        assign(place, std::forward<V>(value));
    else
        initialize(place, std::forward<V>(value));
    is_alive = 1;
}

/* The same, for a class that may have no assignment. */
template <class T, class V> inline void renew(T &place, int &is_alive, V &&value) {
    drop(place, is_alive);
    initialize(place, std::forward<V>(value));
    is_alive = 1;
}

/* Gives the object, once it has been made. */
inline void *made(void *object, int &is_alive) {
    is_alive = 1;
    return object;
}

/* Room for an object, which lies as `std::optional` does. */
template <class T> struct maybe {
    using Plain = typename std::remove_const<T>::type;
    union {
        Plain value;
    };
    bool is_there;

    maybe() : is_there(false) {}
    maybe(const maybe &other) : is_there(false) {
        *this = other;
    }
    maybe &operator=(const maybe &other) {
        other.is_there ? put(other.value) : clear();
        return *this;
    }
    ~maybe() {
        clear();
    }
    void clear() {
        if (is_there) {
            is_there = false;
            destroy(value);
        }
    }
    template <class V> void put(V &&other) {
        clear();
        initialize(value, std::forward<V>(other));
        is_there = true;
    }
    /* The other may be part of the old object. */
    template <class V> void replace(V &other) {
        if (!is_there)
            return put(other);
        Plain copy(other);
        put(std::move(copy));
    }
    void *find() const {
        return is_there ? (void *)std::addressof(value) : nullptr;
    }
};

/* Takes the result of a function of Cython source, which has none if it fails or ends with no `return`. */
template <class T> inline T fresh(std::true_type) {
    return T();
}
template <class T> inline T fresh(std::false_type) {
    std::terminate();
}
template <class T> inline T adopt(void *room) {
    struct Taken {
        maybe<T> &result;
        ~Taken() {
            result.clear();
        }
    } taken{*(maybe<T> *)room};
    if (taken.result.is_there)
        return std::move(taken.result.value);
    return fresh<T>(std::is_default_constructible<T>());
}

/* A thread's own object gives the variable of a `prange` its last value. Several threads may have left by `break`. */
inline bool is_last(long position, long stop, long step) {
    long left = (long)((unsigned long)stop - (unsigned long)position);
    return step > 0 ? left <= step : left >= step;
}
template <class T> inline void offer_last(maybe<T> &last, T &own) {
    static char is_locked;
    while (__atomic_test_and_set(&is_locked, __ATOMIC_ACQUIRE)) {
    }
    last.put(std::move(own));
    __atomic_clear(&is_locked, __ATOMIC_RELEASE);
}
template <class T> inline void take_last(T &variable, maybe<T> &last) {
    if (last.is_there)
        assign(variable, std::move(last.value));
}

/* A capsule owns an object that outlives its function's call. */
template <class T> inline PyObject *keep(T *object) {
    PyObject *keeper =
        PyCapsule_New(object, nullptr, [](PyObject *it) { delete (T *)PyCapsule_GetPointer(it, nullptr); });
    if (!keeper)
        delete object;
    return keeper;
}

struct holding_gil {
    PyGILState_STATE state = PyGILState_Ensure();
    ~holding_gil() {
        PyGILState_Release(state);
    }
};

/* Raises the counterpart of the exception being handled, unless one of Python's is raised already. */
inline void translate() {
    try {
        if (!PyErr_Occurred())
            throw;
    } catch (const std::bad_alloc &error) {
        PyErr_SetString(PyExc_MemoryError, error.what());
    } catch (const std::bad_cast &error) {
        PyErr_SetString(PyExc_TypeError, error.what());
    } catch (const std::bad_typeid &error) {
        PyErr_SetString(PyExc_TypeError, error.what());
    } catch (const std::domain_error &error) {
        PyErr_SetString(PyExc_ValueError, error.what());
    } catch (const std::invalid_argument &error) {
        PyErr_SetString(PyExc_ValueError, error.what());
    } catch (const std::ios_base::failure &error) {
        PyErr_SetString(PyExc_OSError, error.what());
    } catch (const std::out_of_range &error) {
        PyErr_SetString(PyExc_IndexError, error.what());
    } catch (const std::overflow_error &error) {
        PyErr_SetString(PyExc_OverflowError, error.what());
    } catch (const std::range_error &error) {
        PyErr_SetString(PyExc_ArithmeticError, error.what());
    } catch (const std::underflow_error &error) {
        PyErr_SetString(PyExc_ArithmeticError, error.what());
    } catch (const std::exception &error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
    } catch (...) {
        PyErr_SetString(PyExc_RuntimeError, "Unknown exception");
    }
}

inline void raise_as(PyObject *type) {
    try {
        throw;
    } catch (const std::exception &error) {
        PyErr_SetString(type, error.what());
    } catch (...) {
        PyErr_SetNone(type);
    }
}

inline void require_error() {
    if (!PyErr_Occurred())
        PyErr_SetString(PyExc_RuntimeError, "Error converting c++ exception.");
}

/* Conversions. Generated functions convert the items: a `box` gives an object, and an `unbox` fills an item. */
struct reference {
    PyObject *object;
    explicit reference(PyObject *owned) : object(owned) {}
    reference(const reference &) = delete;
    ~reference() {
        Py_XDECREF(object);
    }
    operator PyObject *() const {
        return object;
    }
    PyObject *release() {
        PyObject *owned = object;
        object = nullptr;
        return owned;
    }
};

template <class T> inline PyObject *boxed(void *box, const T &item) {
    return ((PyObject * (*)(const void *)) box)(std::addressof(item));
}

template <class T> inline bool unboxed(void *unbox, PyObject *object, T &item) {
    return ((int (*)(PyObject *, void *))unbox)(object, std::addressof(item)) == 0;
}

template <class T, class C>
inline PyObject *collect(PyObject *empty, int (*add)(PyObject *, PyObject *), C &items, void *box) {
    reference all(empty);
    for (auto at = items.begin(); all && at != items.end(); ++at) {
        reference item(boxed<T>(box, *at));
        if (!item || add(all, item) < 0)
            return nullptr;
    }
    return all.release();
}

template <class T, class C> inline PyObject *to_list(C &items, void *box) {
    return collect<T>(PyList_New(0), PyList_Append, items, box);
}

/* A list of capsules, each with a copy of an item. */
template <class T, class C> inline PyObject *kept_items(C &&items) {
    reference all(PyList_New(0));
    for (auto at = items.begin(); all && at != items.end(); ++at) {
        reference item(keep(new T(*at)));
        if (!item || PyList_Append(all, item) < 0)
            return nullptr;
    }
    return all.release();
}

template <class T, class C> inline PyObject *to_set(C &items, void *box) {
    return collect<T>(PySet_New(nullptr), PySet_Add, items, box);
}

template <class K, class V, class C> inline PyObject *to_dict(C &items, void *box_key, void *box_value) {
    reference all(PyDict_New());
    for (auto at = items.begin(); all && at != items.end(); ++at) {
        reference value(boxed<V>(box_value, at->second));
        reference key(value ? boxed<K>(box_key, at->first) : nullptr);
        if (!key || PyDict_SetItem(all, key, value) < 0)
            return nullptr;
    }
    return all.release();
}

template <class A, class B, class C> inline PyObject *to_tuple(C &pair, void *box_first, void *box_second) {
    reference first(boxed<A>(box_first, pair.first));
    reference second(first ? boxed<B>(box_second, pair.second) : nullptr);
    return second ? PyTuple_Pack(2, first.object, second.object) : nullptr;
}

template <class Add> inline int for_each(PyObject *iterable, Add add) {
    reference iterator(PyObject_GetIter(iterable));
    while (iterator) {
        reference item(PyIter_Next(iterator));
        if (!item)
            return PyErr_Occurred() ? -1 : 0;
        if (!add(item.object))
            break;
    }
    return -1;
}

template <class T, class C> inline int from_iterable(C &items, PyObject *iterable, void *unbox) {
    return for_each(iterable, [&](PyObject *object) {
        T item{};
        return unboxed(unbox, object, item) && (items.insert(items.end(), std::move(item)), true);
    });
}

template <class T, class C> inline int fill_vector(C &items, PyObject *iterable, void *unbox) {
    Py_ssize_t count = PyObject_LengthHint(iterable, 0);
    if (count < 0)
        return -1;
    items.reserve((size_t)count);
    return from_iterable<T>(items, iterable, unbox);
}

/* What a mapping has for a member of a struct. */
inline PyObject *member(PyObject *mapping, const char *name) {
    if (!PyMapping_Check(mapping))
        return PyErr_Format(PyExc_TypeError, "Expected a mapping, got %s", Py_TYPE(mapping)->tp_name);
    PyObject *value = PyMapping_GetItemString(mapping, name);
    if (!value && PyErr_ExceptionMatches(PyExc_KeyError))
        PyErr_Format(PyExc_ValueError, "No value specified for struct attribute '%s'", name);
    return value;
}

/* A class that is declared as an integer holds one of any width, as the machine would. */
template <class T> inline PyObject *to_integer(const T &number) {
    return _PyLong_FromByteArray((const unsigned char *)std::addressof(number), sizeof number, PY_LITTLE_ENDIAN,
                                 (T)-1 < (T)0);
}
template <class T> inline int from_integer(T &number, PyObject *object) {
    reference whole(PyNumber_Index(object));
    if (!whole)
        return -1;
    PyLongObject *value = (PyLongObject *)whole.object;
    unsigned char *bytes = (unsigned char *)std::addressof(number);
#if PY_VERSION_HEX >= 0x030D0000
    return _PyLong_AsByteArray(value, bytes, sizeof number, PY_LITTLE_ENDIAN, (T)-1 < (T)0, 1);
#else
    return _PyLong_AsByteArray(value, bytes, sizeof number, PY_LITTLE_ENDIAN, (T)-1 < (T)0);
#endif
}

template <class A, class B, class C>
inline int from_pair(C &pair, PyObject *iterable, void *unbox_first, void *unbox_second) {
    reference iterator(PyObject_GetIter(iterable));
    reference first(iterator ? PyIter_Next(iterator) : nullptr);
    reference second(first ? PyIter_Next(iterator) : nullptr);
    reference extra(second ? PyIter_Next(iterator) : nullptr);
    if (PyErr_Occurred())
        return -1;
    if (extra)
        PyErr_SetString(PyExc_ValueError, "too many values to unpack (expected 2)");
    else if (!second)
        PyErr_Format(PyExc_ValueError, "need more than %s to unpack", first ? "1 value" : "0 values");
    else if (unboxed<A>(unbox_first, first, pair.first) && unboxed<B>(unbox_second, second, pair.second))
        return 0;
    return -1;
}

template <class K, class V, class C>
inline int from_mapping(C &items, PyObject *mapping, void *unbox_key, void *unbox_value) {
    reference pairs(PyObject_CallMethod(mapping, "items", nullptr));
    return !pairs ? -1 : for_each(pairs, [&](PyObject *object) {
        std::pair<K, V> pair{};
        return from_pair<K, V>(pair, object, unbox_key, unbox_value) == 0 && (items.insert(std::move(pair)), true);
    });
}

/* A str is taken if the module's encoding is ASCII ('a') or UTF-8 ('u'). */
template <class C> inline int from_string(C &text, PyObject *object, int encoding) {
    char *start;
    Py_ssize_t length;
    if (encoding && PyUnicode_Check(object)) {
        if (!(start = (char *)PyUnicode_AsUTF8AndSize(object, &length)))
            return -1;
        if (encoding == 'a' && !PyUnicode_IS_ASCII(object) && !reference(PyUnicode_AsASCIIString(object)))
            return -1;
    } else if (PyByteArray_Check(object)) {
        start = PyByteArray_AS_STRING(object);
        length = PyByteArray_GET_SIZE(object);
    } else if (PyBytes_AsStringAndSize(object, &start, &length) < 0) {
        return -1;
    }
    text = C(start, (size_t)length);
    return 0;
}

} // namespace pyl_cpp
