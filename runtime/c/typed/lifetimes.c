/* A typed nest holds no references, and rebinds the frame's variables only when it is left. These say when that is
 * safe. */

PYL_API int pyl_guard_plain(PyObject *object) {
    return object == Py_None || pyl_scalar_of(Py_TYPE(object)) ? 0 : -1;
}

PYL_API int pyl_guard_lasting(PyObject *object) {
    uintptr_t small = (uintptr_t)object - (uintptr_t)(pyl_zero - _PY_NSMALLNEGINTS);
    int is_shared = small < sizeof *pyl_zero * (_PY_NSMALLNEGINTS + _PY_NSMALLPOSINTS) || PyBool_Check(object);
    return is_shared || !pyl_scalar_of(Py_TYPE(object)) ? 0 : -1;
}

/* Whether no code could tell when an object loses so many references. Of what it holds, `most` may be lost. */
static int pyl_is_unnoticed(PyObject *object, Py_ssize_t references, Py_ssize_t most, int depth) {
    PyTypeObject *type = Py_TYPE(object);
    if (type == &PyFloat_Type || type == &PyLong_Type || Py_REFCNT(object) > references || pyl_scalar_of(type) ||
        type == &PyUnicode_Type || type == &PyRange_Type)
        return 1;
    if (!depth || (type->tp_weaklistoffset > 0 && *(PyObject **)((char *)object + type->tp_weaklistoffset)))
        return 0;
    if (type == pyl_numpy.ndarray) {
        PylNdarray *array = (PylNdarray *)object;
        return pyl_numpy_scalar(array->dtype->scalar_type) && !(array->flags & PYL_NPY_WRITES_BACK) &&
               (!array->base || pyl_is_unnoticed(array->base, most, most, depth - 1));
    }
    if (!pyl_is_plain_sequence(object))
        return type != &PyMemoryView_Type && pyl_is_plain_buffer(type);
    for (Py_ssize_t i = 0; i < Py_SIZE(object); i++) {
        if (!pyl_is_unnoticed(PySequence_Fast_ITEMS(object)[i], PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, depth - 1) &&
            PySequence_Fast_ITEMS(object)[i] != Py_None)
            return 0;
    }
    return 1;
}

PYL_API int pyl_guard_unnoticed(PyObject **objects, Py_ssize_t count) {
    const int deepest = 4;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *object = objects[i];
        if (!object || PyFloat_CheckExact(object) || PyLong_CheckExact(object))
            continue;
        Py_ssize_t references = 0;
        for (Py_ssize_t j = 0; j < count; j++)
            references += objects[j] == object;
        if (!pyl_is_unnoticed(object, references, count, deepest))
            return -1;
    }
    return 0;
}
