/* Describes a NumPy array's memory with no call of the buffer protocol, which costs more than a short loop does. */

/* The first members of an array and of its `dtype`, which NumPy's ABI has kept since version 1.7. */
typedef struct {
    PyObject ob_base;
    PyObject *scalar_type;
    char kind, letter, byte_order;
} PylNumpyItem;

typedef struct {
    PyObject ob_base;
    char *data;
    int dimensions;
    Py_ssize_t *shape, *strides;
    PyObject *base;
    PylNumpyItem *item;
    int flags;
} PylNumpyArray;

enum { PYL_NUMPY_ALIGNED = 0x100, PYL_NUMPY_WRITABLE = 0x400 };

/* The type, once one of its instances has agreed with the protocol. */
static PyTypeObject *pyl_c_numpy_type;

#define PYL_NUMPY_ITEM(letter, text, bytes)                                                                            \
    case letter:                                                                                                       \
        format = text, size = bytes;                                                                                   \
        break

PYL_INLINE int pyl_c_read_numpy(const PylNumpyArray *array, Py_buffer *buffer) {
    const char *format;
    int size;
    switch (array->item->letter) {
        PYL_NUMPY_ITEM('?', "?", 1);
        PYL_NUMPY_ITEM('b', "b", 1);
        PYL_NUMPY_ITEM('B', "B", 1);
        PYL_NUMPY_ITEM('h', "h", 2);
        PYL_NUMPY_ITEM('H', "H", 2);
        PYL_NUMPY_ITEM('i', "i", 4);
        PYL_NUMPY_ITEM('I', "I", 4);
        PYL_NUMPY_ITEM('l', "l", 8);
        PYL_NUMPY_ITEM('L', "L", 8);
        PYL_NUMPY_ITEM('q', "q", 8);
        PYL_NUMPY_ITEM('Q', "Q", 8);
        PYL_NUMPY_ITEM('f', "f", 4);
        PYL_NUMPY_ITEM('d', "d", 8);
    default:
        return 0;
    }
    /* The sign bit marks an array that warns when it is written to. */
    if (array->item->byte_order == '>' || array->item->byte_order == '<' || array->flags < 0 ||
        !(array->flags & PYL_NUMPY_ALIGNED) || array->dimensions < 1)
        return 0;
    buffer->len = buffer->itemsize = size;
    for (int i = 0; i < array->dimensions; i++) {
        /* The protocol makes up the stride of such an axis. */
        if (array->shape[i] < 2)
            return 0;
        buffer->len *= array->shape[i];
    }
    buffer->buf = array->data;
    buffer->obj = NULL;
    buffer->readonly = !(array->flags & PYL_NUMPY_WRITABLE);
    buffer->ndim = array->dimensions;
    buffer->format = (char *)format;
    buffer->shape = array->shape;
    buffer->strides = array->strides;
    buffer->suboffsets = NULL;
    return 1;
}

/* Fills a buffer that needs no release and lasts until unknown code runs, or else gives 0. */
PYL_INLINE int pyl_c_peek_buffer(PyObject *object, Py_buffer *buffer) {
    return Py_IS_TYPE(object, pyl_c_numpy_type) && pyl_c_read_numpy((PylNumpyArray *)object, buffer);
}

/* Follows a call of the protocol. */
static void pyl_c_learn_numpy(PyObject *object, const Py_buffer *real) {
    PyTypeObject *type = Py_TYPE(object);
    const PylNumpyArray *array = (PylNumpyArray *)object;
    Py_buffer own;
    if (pyl_c_numpy_type || strcmp(type->tp_name, "numpy.ndarray") || !(type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) ||
        (size_t)type->tp_basicsize < sizeof *array || array->data != real->buf || array->dimensions != real->ndim)
        return;
    size_t size = (size_t)real->ndim * sizeof(Py_ssize_t);
    if (real->format && real->strides && pyl_c_read_numpy(array, &own) && own.itemsize == real->itemsize &&
        own.readonly == real->readonly && !strcmp(own.format, real->format) && !memcmp(own.shape, real->shape, size) &&
        !memcmp(own.strides, real->strides, size))
        pyl_c_numpy_type = (PyTypeObject *)Py_NewRef(type);
}
