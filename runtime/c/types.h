/* The types that generated code shares with the runtime. `layout.def` exports their fields to native builds. */
#ifndef PYL_TYPES_H
#define PYL_TYPES_H

typedef struct _PyInterpreterFrame PylFrame;

typedef enum {
    PYL_LOOP_LIST,
    PYL_LOOP_TUPLE,
    PYL_LOOP_STRING,
    PYL_LOOP_GENERATOR,
    PYL_LOOP_LIST_ITERATOR,
    PYL_LOOP_RANGE_ITERATOR,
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

#define PYL_SITE_WAYS 8

/* One place in the source that reads, writes or calls an attribute. Generated code may use it inline, when it knows
 * the version of the object's type and the byte at `object + guard` is not zero:
 *
 *   to read:  the word at `object + offset` is the value, unless it is NULL;
 *   to write: that word may be replaced if it is not NULL and `(word at object + dict_offset) & dict_mask` is zero;
 *   to call:  `method` is the unbound method, if `*key_count == expected_keys`.
 *
 * A call knows one `version`. The other two know each type of one layout, in `versions[version % PYL_SITE_WAYS]`. A
 * type without a guard byte of its own names any byte that is never zero, such as one of `ob_type`. */
typedef struct {
    uint32_t version;
    int32_t guard;
    int32_t offset;
    int32_t dict_offset;
    intptr_t dict_mask;
    PyObject *method;
    const Py_ssize_t *key_count;
    Py_ssize_t expected_keys;
    PyObject *name;
    uint32_t versions[PYL_SITE_WAYS];
    int32_t patience; /* The misses left before another type replaces this one. */
    uint32_t hint;    /* For `super()`, the version of the receiver's type; for a fast loop, its tally. */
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
