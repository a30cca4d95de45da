/* Reference counts, and the boxes of ints and floats. */

#define PYL_FREE_LIST_ROOM (PYL_COUNTS_REFERENCES ? 0 : 256)

PYL_DEFINE PylFreeList pyl_free_floats = {NULL, PYL_FREE_LIST_ROOM};
PYL_DEFINE PylFreeList pyl_free_ints = {NULL, PYL_FREE_LIST_ROOM};
static PylFreeList pyl_free_wide_ints = {NULL, PYL_FREE_LIST_ROOM};
PYL_DEFINE PyObject *pyl_characters[128] = {0};
PYL_DEFINE PyLongObject *pyl_zero = NULL;
PYL_DEFINE vectorcallfunc pyl_compiled_vectorcall = NULL;

/* Its count is too high ever to reach zero, and too low to mean that it is immortal. */
PYL_DEFINE PyObject pyl_no_receiver = {.ob_refcnt = 1 << 29, .ob_type = &PyBaseObject_Type};

PYL_INLINE int pyl_free_list_push(PylFreeList *list, PyObject *object) {
    if (list->room == 0)
        return 0;
    list->room--;
    memcpy(object, &list->first, sizeof(void *));
    list->first = object;
    return 1;
}

PYL_INLINE PyObject *pyl_free_list_pop(PylFreeList *list) {
    PyObject *object = list->first;
    if (object) {
        const Py_ssize_t one_reference = 1;
        memcpy(&list->first, object, sizeof(void *));
        memcpy(object, &one_reference, sizeof one_reference);
        list->room++;
    }
    return object;
}

/* Py_DECREF, for what may well be a number: it feeds the free lists. */
PYL_INLINE void pyl_discard(PyObject *object) {
#if PYL_COUNTS_REFERENCES
    Py_DECREF(object);
#else
#if PYL_SINCE_312 && !PYL_SINCE_314
    int32_t count = pyl_low_count(object);
    if (count >= 0 && (object->ob_refcnt = (uint32_t)count - 1) == 0)
        pyl_dealloc(object);
#else
#if PYL_SINCE_312
    if (_Py_IsImmortal(object))
        return;
#endif
    if (--object->ob_refcnt == 0)
        pyl_dealloc(object);
#endif
#endif
}

/* Gives up a reference without freeing the object, which has another or is about to get one. */
PYL_INLINE void pyl_hand_over(PyObject *object) {
    if (PYL_SINCE_312 && (int32_t)Py_REFCNT(object) < 0)
        return;
    object->ob_refcnt = Py_REFCNT(object) - 1;
#if PYL_COUNTS_REFERENCES && PYL_SINCE_312
    _Py_DECREF_DecRefTotal();
#elif PYL_COUNTS_REFERENCES
    _Py_RefTotal--;
#endif
}

PYL_API void pyl_retain(PyObject *object) {
    Py_INCREF(object);
}

PYL_API void pyl_release(PyObject *object) {
    pyl_discard(object);
}

PYL_API PyObject *pyl_box_int(int64_t value) {
    if ((uint64_t)value + _PY_NSMALLNEGINTS < _PY_NSMALLNEGINTS + _PY_NSMALLPOSINTS)
        return Py_NewRef(pyl_zero + value);
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    PyObject *number;
    if (size < PyLong_BASE) {
        if (!(number = pyl_free_list_pop(&pyl_free_ints)))
            return PyLong_FromLong(value);
        pyl_set_int_shape(number, value < 0, 1);
        PYL_DIGITS(number)[0] = (digit)size;
        return number;
    }
    if (size >> 2 * PyLong_SHIFT || !(number = pyl_free_list_pop(&pyl_free_wide_ints)))
        return PyLong_FromLong(value);
    const digit digits[] = {(digit)(size & PyLong_MASK), (digit)(size >> PyLong_SHIFT)};
    pyl_set_int_shape(number, value < 0, 2);
    memcpy((char *)number + PyLong_Type.tp_basicsize, digits, sizeof digits);
    return number;
}

PYL_API PyObject *pyl_box_float(double value) {
    PyObject *number = pyl_free_list_pop(&pyl_free_floats);
    if (!number)
        return PyFloat_FromDouble(value);
    ((PyFloatObject *)number)->ob_fval = value;
    return number;
}
