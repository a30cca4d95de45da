/* The types that generated code shares with the runtime. `layout.def` exports their fields to native builds. */
#ifndef PYL_TYPES_H
#define PYL_TYPES_H

typedef struct _PyInterpreterFrame PylFrame;

typedef enum {
    PYL_LOOP_LIST, /* Generated code counts on these two being the first. */
    PYL_LOOP_TUPLE,
    PYL_LOOP_STRING,
    PYL_LOOP_GENERATOR,
    PYL_LOOP_LIST_ITERATOR,
    PYL_LOOP_RANGE_ITERATOR,
    PYL_LOOP_NATIVE_ITERATOR, /* Of an immutable type. */
    PYL_LOOP_ITERATOR,
} PylLoopKind;

/* Holds what outlives a statement: the state of a `for`, a kept exception, a pending action. An empty slot's
 * `object` is NULL in a generator, which the collector traverses, and undefined on the C stack.
 *
 * In a loop over a range, `object` is NULL, `index` the next value and `remaining` the number of values left. In any
 * other, `step` is the PylLoopKind of `object`, `index` the next position in a sequence, and `remaining` 0. */
typedef struct {
    PyObject *object;
    PyObject *item; /* Owned, but only between pyl_loop_advance and the next operation. */
    Py_ssize_t index;
    Py_ssize_t remaining;
    Py_ssize_t step;
} PylSlot;

/* What typed nests and the runtime pass to each other. */
typedef union __attribute__((may_alias)) {
    int64_t whole;
    float single;
    double real;
    void *address;
    PyObject *object;
} PylWord;

/* Where a str's characters and its bits of state lie, and the two of those that say that it is compact and ASCII. */
#define PYL_ASCII_SIZE sizeof(PyASCIIObject)
#define PYL_ASCII_STATE_AT offsetof(PyASCIIObject, state)
#define PYL_COMPACT_ASCII 0x60

#define PYL_FINISHED (-1)

/* The part of a generator, coroutine or async generator that its body uses. */
typedef struct PylResumable {
    int32_t point;      /* 0 at first. The body stores where to resume before it yields, or PYL_FINISHED. */
    int32_t is_bare;    /* The body may set it while no `try` or `with` is open, so that closing need not resume it. */
    PyObject *delegate; /* What `yield from` or `await` is suspended in, or NULL. */
    /* These two are the runtime's own. */
    PyObject *(*resume)(PyThreadState *thread, PylFrame *frame, struct PylResumable *state, PyObject *sent);
    size_t size; /* Of the whole generator. */
    PylSlot slots[];
} PylResumable;

/* A compiled body. It steals `function` and `arguments`, which are already bound: one for each parameter, in the
 * order of the frame. A body without CO_OPTIMIZED takes one argument, its namespace. The caller has checked the C
 * stack. The body pushes and pops its own frame. */
typedef PyObject *(*PylBody)(PyThreadState *thread, PyObject *function, PyObject **arguments);

/* The body of a generator, coroutine or async generator. The runtime has linked the frame and the exception state.
 * It steals `sent`, which is NULL to raise the exception in flight at the point of suspension. It gives what it yields,
 * or, with `point` set to PYL_FINISHED, what it returns or NULL. The runtime then clears the frame. */
typedef PyObject *(*PylResume)(PyThreadState *thread, PylFrame *frame, PylResumable *state, PyObject *sent);

/* What one global name means in one pair of globals and builtins. A non-NULL `value` is current, and borrowed from
 * the dict. On 3.11 it is current only while both version tags are those of the dicts. */
typedef struct PylGlobal {
    PyObject *value;
    PyObject *name;
#if PYL_SINCE_312
    struct PylBinding *binding; /* NULL where the dicts are not watched. */
    struct PylGlobal *next;     /* Of those whose names hash alike. */
#else
    uint64_t globals_version;
    uint64_t builtins_version;
#endif
} PylGlobal;

/* How a type's instances treat a name. */
typedef enum {
    PYL_ACCESS_GENERIC,    /* Only the type's own slot knows. */
    PYL_ACCESS_INSTANCE,   /* The instance's attribute, and failing that the class's. */
    PYL_ACCESS_CHECKED,    /* The same, while the class's attribute, whose own class can change, has no `__set__`. */
    PYL_ACCESS_SLOT,       /* A word of the instance, such as a member of `__slots__`. */
    PYL_ACCESS_PROPERTY,   /* An exact `property`. */
    PYL_ACCESS_GETTER,     /* A C function of one of the type's bases. */
    PYL_ACCESS_FIELD,      /* An item of a named tuple. */
    PYL_ACCESS_DESCRIPTOR, /* Another data descriptor. */
    PYL_ACCESS_CLASS,      /* The instance is a class, and its metaclass has no data descriptor by that name. */
} PylAccess;

/* A guard names a byte of an instance, counted from this one. That is always zero, so a guard of 0 never holds. */
#define PYL_GUARD_ORIGIN 7

/* What one version of one type does with one name. Generated code uses it inline while a guard's byte is not zero:
 *
 *   guard           the value is the word at `offset`, unless that is NULL;
 *   method_guard    `found` is the unbound method, if `*shared_count` is still `key_count`;
 *   constant_guard  `found` is the value, on the same terms.
 *
 * Before 3.13 an instance's values are an array apart. There a guard only has to be set, and `offset` is in the array.
 */
typedef struct {
    uint32_t version;
    uint8_t offset; /* In words, as are `dict_offset` and `entry`. */
    int8_t guard;
    int8_t method_guard;
    int8_t constant_guard;
    uint8_t read;        /* A PylAccess. */
    uint8_t write;       /* A PylAccess. */
    int8_t index;        /* Among the type's shared keys, or -1. */
    int8_t key_count;    /* Of the shared keys when `index` was sought, or -1 if the type has none. */
    int8_t dict_offset;  /* Or 0 if instances have no dict. */
    uint8_t table_shape; /* These two are where the name last was in an instance's dict. */
    uint16_t entry;
    PyObject *found; /* The class attribute, borrowed, or NULL. */
    const Py_ssize_t *shared_count;
} PylLookup;

/* One attribute name of one module, with a row for each type that has been asked for it: `rows[version & mask]`. The
 * table grows until the types in use have rows of their own, so a site costs the same however many it sees. */
typedef struct {
    PylLookup *rows;
    uint32_t mask;
    uint32_t newest; /* The highest version that has had a row. */
    PyObject *name;
    uint32_t conflicts; /* Since the table last grew. */
    uint32_t attempts;  /* Of a fast loop, or to learn the shape of a class. */
    PylLookup first;    /* The whole table, until it grows. */
} PylAttribute;

/* The first fields of `property`, `classmethod` and `staticmethod`, whose layouts no header gives. */
typedef struct {
    PyObject ob_base;
    PyObject *function;
    PyObject *setter;
} PylWrapper;

/* Dead objects of one type and size, linked through their `ob_refcnt` and otherwise intact. `room` more fit. */
typedef struct {
    PyObject *first;
    Py_ssize_t room;
} PylFreeList;

/* An address `a` on the C stack leaves room for a compiled body if `a - low < span`, unsigned. */
typedef struct {
    uintptr_t low;
    uintptr_t span;
} PylStack;

/* One compiled module. It is zeroed static data of the generated code. */
typedef struct PylModule {
    /* `globals` is the array for frames that have these two dicts. pyl_globals_bind changes all three. */
    PyObject *bound_globals;
    PyObject *bound_builtins;
    PylGlobal *globals;
    /* The stub of each body, or NULL until a function is made from it. */
    PyObject **codes;

    /* The rest is the runtime's own. */
    PyModuleDef definition;
    const char *inputs;
    const char *data;
    Py_ssize_t data_size;
    PyObject **constants;
    void *const *bodies;
    PylAttribute *attributes;
    PyObject **known;
    PyObject *tables; /* The unmarshalled data. */
    PyObject *file_name;
    char *import_name; /* These two are as the first import had them, in the file system's encoding. */
    char *origin;
    struct PylBinding *bindings;
    PylGlobal *unwatched_globals;
    /* For Cython source: raises for a call whose arguments do not fit, in other words than Python has. */
    int (*refuse_call)(PyObject *function, Py_ssize_t count, PyObject *names);
    PyObject *body; /* For Cython source: the function that has the globals and the builtins. */
    /* That keeps the globals for ever, and at exit CPython clears them only if their module is still alive too. */
    PyObject *object;
    int has_ended;
    /* What Cython's functions have in place of a frame that only leads to the two dicts, and the array for those. */
    void *home[16];
    PylGlobal *home_globals;
    struct PylModule *next_incomplete; /* Of those with known names whose modules are not loaded yet. */
} PylModule;

#endif
