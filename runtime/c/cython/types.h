/* What only code from Cython source shares with the runtime.
 *
 * A *description* is a constant tuple (letter, size, name, parts...) that says how a C value lies in memory:
 *   i u f c ? w   a signed, unsigned, real or complex number, a `bint`, a character
 *   s O           a C string, an object
 *   a             an array; its parts are its item's description and its length
 *   S U t         a struct, a union, a ctuple; each part is (description, offset, name) */

#ifndef PYL_CYTHON_TYPES_H
#define PYL_CYTHON_TYPES_H

#define PYL_MOST_AXES 8

typedef struct {
    char *data;
    Py_ssize_t shape[PYL_MOST_AXES];
    Py_ssize_t strides[PYL_MOST_AXES];
    Py_ssize_t suboffsets[PYL_MOST_AXES]; /* As in a `Py_buffer`. */
    int dimensions;
} PylGeometry;

/* Up to `at`, it has the layout of Cython's `memoryview`, of which Cython's code uses those members for a slice. The
 * owner of a slice may be one of Cython's, or a view of another runtime, and then has only those. */
typedef struct PylView {
    PyObject ob_base;
    void *const *methods; /* NULL until it first owns one of Cython's slices. */
    PyObject *source;
    void *unused[3];
    int slice_count;
    Py_buffer buffer; /* Its `obj` is NULL unless it was taken from an object. */
    int request;
    int holds_objects;
    const void *item_info;

    PylGeometry at;
    int is_readonly;
    int frees_data;
    void (*free_data)(void *data);
    PyObject *description;
    struct PylView *parent; /* Of a part: the view that has the source, the buffer and the members below. */
    PyObject *format;
    char *allocation;
    Py_ssize_t allocated_objects;
    int is_fortran;  /* The order that an array was made with. */
    int is_stand_in; /* For the owner in `buffer.obj`, which is another module's. */
} PylView;

/* A method that C code calls with so many arguments that its frameless body can take them as they are, if it has one.
 */
typedef struct {
    PyObject *function;
    PylBody body;
    Py_ssize_t count;
} PylMethod;

/* Cython's `__Pyx_memviewslice`. Its owner is NULL until it is assigned, and may be `None`. */
typedef struct {
    PylView *owner;
    char *data;
    Py_ssize_t shape[PYL_MOST_AXES];
    Py_ssize_t strides[PYL_MOST_AXES];
    Py_ssize_t suboffsets[PYL_MOST_AXES];
} PylSlice;

/* Generated code reads the first three members. Of a class that is imported, only those are set. */
typedef struct PylClass {
    PyTypeObject *type;
    Py_ssize_t size; /* Of an instance, rounded up. */
    void **table;
    PyObject *globals; /* Of its module. */
    PyTypeObject *base;
    struct PylClass *parent; /* The record of that, or NULL for `object`. */
    int options;
    Py_ssize_t table_offset, weak_offset, dict_offset; /* Each is 0 where there is none. */
    Py_ssize_t *object_offsets, object_count;
    Py_ssize_t slice_count; /* Their offsets follow those of the objects. */
    getbufferproc get_buffer;
    int (*initialize)(PyObject *);
    void (*finalize)(PyObject *);
    int (*construct_members)(PyObject *); /* Those that are objects of C++. It makes all of them, or none. */
    void (*destroy_members)(PyObject *);
    struct PylClass *next_with_members;
    PylMethod python_cinit, python_init;
    struct PylSpecial *specials;
    int is_rooted; /* This module has made all of its ancestors but `object`. */
    vectorcallfunc call;
    struct PylPickling *pickling;
    PylFreeList spares;
} PylClass;

typedef struct PylMember PylMember;

#endif
