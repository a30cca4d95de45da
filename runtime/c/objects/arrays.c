/* The elements of `array.array` and `bytearray`, which hold no objects. */

/* No header gives this layout, so it is checked against the buffer of the first array of each kind. */
typedef struct {
    PyVarObject ob_base;
    char *items;
    Py_ssize_t allocated;
    const void *kind;
} PylArray;

#define PYL_ARRAY_FORMATS "dBilq"
#define PYL_ARRAY_KIND_COUNT (sizeof PYL_ARRAY_FORMATS - 1)
#define PYL_RING_SIZE 64

/* The address of an element of these kinds is tagged in its top byte, and so is negative. */
typedef enum { PYL_RAW_DOUBLE = 0x80, PYL_RAW_BYTE, PYL_RAW_INT32, PYL_RAW_INT64 } PylRawKind;
#define PYL_RAW_SHIFT 56

static PyTypeObject *pyl_array_type;
static const void *pyl_array_kinds[PYL_ARRAY_KIND_COUNT];

PYL_INLINE int pyl_is_within(int64_t *index, Py_ssize_t length) {
    *index += *index < 0 ? length : 0;
    return (size_t)*index < (size_t)length;
}

PYL_COLD void pyl_learn_array(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    PylArray *array = (PylArray *)object;
    Py_buffer view;
    if (!(type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) || strcmp(type->tp_name, "array.array") != 0 ||
        (pyl_array_type && type != pyl_array_type) || (size_t)type->tp_basicsize < sizeof(PylArray))
        return;
    if (PyObject_GetBuffer(object, &view, PyBUF_FORMAT) < 0) {
        PyErr_Clear();
        return;
    }
    const char *format = view.format[1] ? NULL : strchr(PYL_ARRAY_FORMATS, view.format[0]);
    if (format && view.buf == array->items && view.len == Py_SIZE(array) * view.itemsize) {
        if (!pyl_array_type)
            pyl_array_type = (PyTypeObject *)Py_NewRef(type);
        pyl_array_kinds[format - PYL_ARRAY_FORMATS] = array->kind;
    }
    PyBuffer_Release(&view);
}

PYL_INLINE uint64_t pyl_raw_place(PylRawKind kind, char *items, int64_t index, size_t size) {
    return (uint64_t)kind << PYL_RAW_SHIFT | (uintptr_t)(items + (size_t)index * size);
}

/* The tagged address of an element, or 0. */
PYL_INLINE uint64_t pyl_find_raw(PyObject *container, int64_t index) {
    PyTypeObject *type = Py_TYPE(container);
    if (type == pyl_array_type && pyl_is_within(&index, Py_SIZE(container))) {
        PylArray *array = (PylArray *)container;
        if (array->kind == pyl_array_kinds[0])
            return pyl_raw_place(PYL_RAW_DOUBLE, array->items, index, sizeof(double));
        if (array->kind == pyl_array_kinds[1])
            return pyl_raw_place(PYL_RAW_BYTE, array->items, index, 1);
        if (array->kind == pyl_array_kinds[2])
            return pyl_raw_place(PYL_RAW_INT32, array->items, index, sizeof(int32_t));
        if (array->kind == pyl_array_kinds[3] || array->kind == pyl_array_kinds[4])
            return pyl_raw_place(PYL_RAW_INT64, array->items, index, sizeof(int64_t));
    } else if (type == &PyByteArray_Type) {
        return pyl_is_within(&index, Py_SIZE(container))
                   ? pyl_raw_place(PYL_RAW_BYTE, PyByteArray_AS_STRING(container), index, 1)
                   : 0;
    }
    static unsigned misses;
    if (type->tp_as_buffer && misses++ % 64 == 0)
        pyl_learn_array(container);
    return 0;
}

PYL_INLINE void *pyl_raw_address(uint64_t place) {
    return (void *)(uintptr_t)(place & ((UINT64_C(1) << PYL_RAW_SHIFT) - 1));
}

/* An element is lent in a box that stays good until the ring comes round to it again. */
static PyObject *pyl_ring[PYL_RING_SIZE];
static unsigned pyl_ring_turn;

/* The commonest case, which needs no call. Two reads may share one box, which would show for a NaN. */
PYL_INLINE PyObject *pyl_lend_double(PyObject *container, int64_t index) {
    PylArray *array = (PylArray *)container;
    PyObject *box = pyl_ring[pyl_ring_turn % PYL_RING_SIZE];
    if (Py_TYPE(container) != pyl_array_type || array->kind != pyl_array_kinds[0] ||
        (size_t)index >= (size_t)Py_SIZE(container) || !box || Py_REFCNT(box) != 1 || !PyFloat_CheckExact(box))
        return NULL;
    double value = ((PyFloatObject *)box)->ob_fval = ((double *)array->items)[index];
    if (value != value)
        return NULL;
    pyl_ring_turn++;
    return box;
}

PYL_OUTLINE PyObject *pyl_lend_new_box(PyObject **box, PyObject *number) {
    PyObject *old = *box;
    if (!(*box = number))
        PyErr_Clear();
    pyl_discard_unless_null(old);
    return number;
}

PYL_INLINE PyObject *pyl_lend_raw(uint64_t place) {
    void *address = pyl_raw_address(place);
    PylRawKind kind = (PylRawKind)(place >> PYL_RAW_SHIFT);
    if (kind == PYL_RAW_BYTE)
        return (PyObject *)(pyl_zero + *(uint8_t *)address);
    /* The ring would look like a leak. */
    if (PYL_COUNTS_REFERENCES)
        return NULL;
    PyObject **box = &pyl_ring[pyl_ring_turn++ % PYL_RING_SIZE];
    if (kind != PYL_RAW_DOUBLE)
        return pyl_lend_new_box(box, pyl_box_int(kind == PYL_RAW_INT32 ? *(int32_t *)address : *(int64_t *)address));
    double value = *(double *)address;
    return value == value ? pyl_lend_new_box(box, pyl_box_float(value)) : NULL;
}

PYL_API void pyl_assign_raw(void *place, int64_t bits) {
    void *address = pyl_raw_address((uintptr_t)place);
    PylRawKind kind = (PylRawKind)((uintptr_t)place >> PYL_RAW_SHIFT);
    if (kind == PYL_RAW_BYTE)
        *(uint8_t *)address = (uint8_t)bits;
    else if (kind == PYL_RAW_INT32)
        *(int32_t *)address = (int32_t)bits;
    else
        memcpy(address, &bits, sizeof bits);
}

PYL_API void *pyl_float_element_place(PyObject *container, int64_t index) {
    uint64_t place = pyl_find_raw(container, index);
    return place >> PYL_RAW_SHIFT == PYL_RAW_DOUBLE ? (void *)(uintptr_t)place : pyl_element_place(container, index);
}

PYL_API void *pyl_int_element_place(PyObject *container, int64_t index, int64_t value) {
    uint64_t place = pyl_find_raw(container, index), kind = place >> PYL_RAW_SHIFT;
    int fits = kind == PYL_RAW_BYTE    ? value == (uint8_t)value
               : kind == PYL_RAW_INT32 ? value == (int32_t)value
                                       : kind == PYL_RAW_INT64;
    return fits ? (void *)(uintptr_t)place : pyl_element_place(container, index);
}
