/* What the runtime's files share with each other, and generated code never sees. */
#ifndef PYL_INTERNAL_H
#define PYL_INTERNAL_H

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Modules share their state only with those whose runtime has the same name. */
#ifndef PYL_RUNTIME_ID
#define PYL_RUNTIME_ID "unreleased"
#endif

_Static_assert(PyLong_SHIFT == 30 && sizeof(void *) == 8, "Pyrolith needs a 64-bit CPython with 30-bit digits");

/* clang-format off */
/* The names of the operators stand in the order of the NB_ numbers, and of Py_LT to Py_GE. */
#define PYL_NAMES(X) \
    X(__add__) X(__and__) X(__floordiv__) X(__lshift__) X(__matmul__) X(__mul__) X(__mod__) X(__or__) X(__pow__) \
    X(__rshift__) X(__sub__) X(__truediv__) X(__xor__) \
    X(__lt__) X(__le__) X(__eq__) X(__ne__) X(__gt__) X(__ge__) \
    X(__aenter__) X(__aexit__) X(__all__) X(__annotations__) X(__build_class__) X(__builtins__) X(__call__) \
    X(__class__) X(__dict__) X(__enter__) X(__exit__) X(__file__) X(__getattribute__) X(__getitem__) X(__import__) \
    X(__bool__) X(__init__) X(__int__) X(__iter__) X(__len__) X(__match_args__) X(__name__) X(__new__) X(__next__) \
    X(__getattr__) X(__path__) X(__setitem__) X(__spec__) X(__str__) X(__contains__) X(__hash__) \
    X(__instancecheck__) X(__setattr__) X(__package__) X(_abc_impl) X(parent) X(submodule_search_locations) \
    X(__get__) X(items) X(values) \
    X(_initializing) X(close) X(get) X(greenlet) X(keys) X(name) X(send) X(throw)
/* clang-format on */

#define PYL_NAME_INDEX(name) PYL_NAME_##name,
enum { PYL_NAMES(PYL_NAME_INDEX) PYL_NAME_COUNT };
#define PYL_NAME(name) (pyl.names[PYL_NAME_##name])
#define PYL_SPECIAL(name) (&pyl_specials[PYL_NAME_##name])

/* The second constant of a stub code object, which leads to the compiled body. The stub is never freed. */
typedef struct {
    PyObject ob_base;
    PyCodeObject *code;     /* The stub as it was made. Copies of it share the entry. */
    Py_ssize_t plain_count; /* The number of parameters if all are positional, or else -1. */
    PylBody body;           /* For a generator, what makes the generator. */
    PylBody borrower;       /* A frameless body, which only borrows what `body` would steal, or NULL. */
    PylResume resume;
    int is_frameless;
    int starts_at_call; /* A generator of Cython's, which converts its arguments then. */
    int has_receiver;   /* It is a method of an extension type. */
    int parameter_count;
    int slot_count;
    PylModule *module;
    int index;
    uint64_t digest;
    struct PylPlan *plans;
    int plan_count;
} PylEntry;

/* Whether the instances of one version of a type are those of one version of a class. */
typedef struct {
    uint64_t versions;
    int verdict; /* 0 if it is not known, and else one more than the truth. */
} PylKinship;

/* Blocks of memory of one size, linked through their first word. */
typedef struct {
    void *first;
    Py_ssize_t count;
} PylPool;

#define PYL_POOL_COUNT 96
#define PYL_MOST_POOLED_ITEMS 16
#define PYL_MOST_POOLED_CHARACTERS 47
#define PYL_KINSHIP_COUNT 2048
#define PYL_GLOBAL_BUCKET_COUNT 4096

/* What changes, of the state that all modules share. The GIL guards it. */
typedef struct {
    PylStack stack;
    pthread_key_t stack_key;
    /* These three serve teams of threads, without the GIL. */
    pthread_key_t member_key;
    pthread_key_t team_settings_key;
    PylMember *pool;
    _PyStackChunk *spare_chunk;
    int watcher; /* Or -1. */
    struct PylBinding *bindings;
    /* By their size in words. Objects and the items of lists belong to different allocators. */
    PylPool object_pools[PYL_POOL_COUNT];
    PylPool item_pools[PYL_MOST_POOLED_ITEMS + 1];
    PylPool text_pools[PYL_MOST_POOLED_CHARACTERS + 1]; /* ASCII strs, by their length. */
    PylPool table_pools[2];                             /* The smallest tables of dicts, by DK_IS_UNICODE. */
    PylGlobal *global_buckets[PYL_GLOBAL_BUCKET_COUNT];
    PylKinship kinships[PYL_KINSHIP_COUNT];
} PylShared;

/* What does not change. The first module fills it, and the others copy it. */
typedef struct {
    PylShared *shared;
    PyTypeObject *entry_type;
    PyTypeObject *generator_type;
    PyTypeObject *coroutine_type;
    PyTypeObject *async_generator_type;
    PyTypeObject *coroutine_wrapper_type;
    PyTypeObject *async_step_type;
    PyTypeObject *async_throw_type;
    vectorcallfunc compiled_vectorcall;
    vectorcallfunc interpreted_vectorcall;
    destructor generator_finalize;
    getattrofunc getattr_hook; /* The `tp_getattro` of a class with `__getattr__`. */
    newfunc class_new;         /* The `tp_new` of one with `__new__`. */
    destructor class_dealloc;  /* These two are those of every class that is written in Python. */
    traverseproc class_traverse;
    richcmpfunc compare_ints; /* These five save a load where a type's slots are compared with them. */
    richcmpfunc compare_texts;
    richcmpfunc compare_objects;
    hashfunc hash_int;
    hashfunc hash_address;
    PyGC_Head *youngest_generation;
    PyDictKeysObject *empty_table;
    PyObject *empty_tuple;
    PyObject *empty_string;
    PyObject *names[PYL_NAME_COUNT];
} PylRuntime;

static PylRuntime pyl;
static PylAttribute pyl_specials[PYL_NAME_COUNT];

typedef enum { PYL_UNSURE = -1, PYL_ABSENT, PYL_PRESENT } PylPresence;

/* The entry of a stub or of a copy of one, or NULL for any other code. */
PYL_INLINE PylEntry *pyl_any_entry(PyCodeObject *code) {
    PyTupleObject *constants = (PyTupleObject *)code->co_consts;
    if (constants->ob_base.ob_size < 2)
        return NULL;
    PyObject **items = constants->ob_item;
    return Py_IS_TYPE(items[1], pyl.entry_type) ? (PylEntry *)items[1] : NULL;
}

/* The entry of a function that can be called without the trampoline, or NULL. */
PYL_INLINE PylEntry *pyl_direct_entry(PyObject *function) {
    PyCodeObject *code = (PyCodeObject *)((PyFunctionObject *)function)->func_code;
    PylEntry *entry = pyl_any_entry(code);
    return entry && entry->code == code ? entry : NULL;
}

/* Whether this is a compiled generator, coroutine or async generator. */
PYL_INLINE int pyl_is_resumable(PyObject *object) {
    return Py_TYPE(object)->tp_finalize == pyl.generator_finalize;
}

/* The interpreter's type that one of those stands for. */
PYL_INLINE PyTypeObject *pyl_builtin_type_of(PyObject *resumable) {
    return Py_IS_TYPE(resumable, pyl.generator_type)   ? &PyGen_Type
           : Py_IS_TYPE(resumable, pyl.coroutine_type) ? &PyCoro_Type
                                                       : &PyAsyncGen_Type;
}

/* Whether an int, exact or not, has at most two digits, and so is below 2**60 in size. */
PYL_INLINE int pyl_read_digits(PyObject *object, int64_t *value) {
    size_t count = pyl_digit_count(object);
    const digit *digits = PYL_DIGITS(object);
    if (PYL_LIKELY(count <= 1))
        *value = pyl_sign(object) * (int64_t)digits[0];
    else if (count == 2)
        *value = pyl_sign(object) * (int64_t)(digits[0] | (uint64_t)digits[1] << PyLong_SHIFT);
    else
        return 0;
    return 1;
}

PYL_INLINE int pyl_read_int(PyObject *object, int64_t *value) {
    return PyLong_CheckExact(object) && pyl_read_digits(object, value);
}

/* Whether this is an exact int of one digit that is not negative, which is the quickest to read. */
PYL_INLINE int pyl_is_natural(PyObject *object) {
#if PYL_SINCE_312
    const uintptr_t negative_or_long = ~(((uintptr_t)2 << _PyLong_NON_SIZE_BITS) - 1) | 2;
    return PyLong_CheckExact(object) && !(((PyLongObject *)object)->long_value.lv_tag & negative_or_long);
#else
    return PyLong_CheckExact(object) && (size_t)Py_SIZE(object) <= 1;
#endif
}

PYL_INLINE Py_ssize_t pyl_natural(PyObject *object) {
    return PYL_SINCE_312 || Py_SIZE(object) ? PYL_DIGITS(object)[0] : 0;
}

PYL_INLINE int pyl_is_ready_string(PyObject *object) {
#if PYL_SINCE_312
    return PyUnicode_CheckExact(object);
#else
    return PyUnicode_CheckExact(object) && PyUnicode_IS_READY(object);
#endif
}

/* The hash of an exact str, or -1 if it has not been worked out yet. */
PYL_INLINE Py_hash_t pyl_string_hash(PyObject *string) {
    return ((PyASCIIObject *)string)->hash;
}

/* A borrowed value, or NULL with or without an exception. `name` is interned. */
PYL_INLINE PyObject *pyl_dict_find(PyObject *dict, PyObject *name) {
    return _PyDict_GetItem_KnownHash(dict, name, pyl_string_hash(name));
}

/* PyType_IsSubtype, without the call. */
PYL_INLINE int pyl_is_subtype(PyTypeObject *type, PyTypeObject *base) {
    PyObject *order = type->tp_mro;
    if (PYL_UNLIKELY(!order))
        return PyType_IsSubtype(type, base);
    for (Py_ssize_t i = 0; i < Py_SIZE(order); i++) {
        if (PyTuple_GET_ITEM(order, i) == (PyObject *)base)
            return 1;
    }
    return 0;
}

/* An element of an array of 32-bit numbers in a module's tables, which need not be aligned. */
PYL_INLINE uint32_t pyl_number_at(const char *numbers, size_t index) {
    uint32_t number;
    memcpy(&number, numbers + index * sizeof number, sizeof number);
    return number;
}

PYL_INLINE uint64_t pyl_hash_at(const char *bytes) {
    uint64_t hash;
    memcpy(&hash, bytes, sizeof hash);
    return hash;
}

PYL_INLINE PyObject *pyl_boolean(int truth) {
    return Py_NewRef(truth ? Py_True : Py_False);
}

PYL_OUTLINE void pyl_release_all(PyObject **items, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++)
        Py_DECREF(items[i]);
}

/* Releases `result` and tells whether there was one, as 0 or -1. */
static inline int pyl_status_of(PyObject *result) {
    if (!result)
        return -1;
    Py_DECREF(result);
    return 0;
}

/* Clears the exception in flight if it is a `type`, and tells whether it was. */
static inline int pyl_swallow(PyObject *type) {
    if (!PyErr_ExceptionMatches(type))
        return 0;
    PyErr_Clear();
    return 1;
}

/* For what the front end refuses when it is told of this version, but which portable C must still link against. */
PYL_INLINE PyObject *pyl_reject_syntax(PyObject *first, PyObject *second) {
    (void)first;
    (void)second;
    return PyErr_Format(PyExc_SyntaxError, "this syntax needs a later version of Python than " PY_VERSION);
}

/* What a shortcut gives where it has done nothing. */
#define PYL_DECLINED (&pyl_no_receiver)

/* Does what a builtin function would for its commonest arguments. It borrows them all. */
typedef PyObject *(*PylShortcut)(PyThreadState *thread, PyObject *self, PyObject **arguments, Py_ssize_t count);

#define PYL_SHORTCUT(name)                                                                                             \
    static __attribute__((unused)) PyObject *name(__attribute__((unused)) PyThreadState *thread,                       \
                                                  __attribute__((unused)) PyObject *self,                              \
                                                  __attribute__((unused)) PyObject **arguments, Py_ssize_t count)

static PyObject *pyl_dict_of_names(PyObject *const *keys, PyObject *const *values, int stride, Py_ssize_t count);
static PyObject *pyl_convert_quickly(PyThreadState *thread, PyTypeObject *type, PyObject *argument);

#endif
