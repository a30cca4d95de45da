/* What guessing code asks when its inline test has failed. Nothing here runs unknown code or sets an exception. */

PYL_INLINE int pyl_is_within(int64_t *index, Py_ssize_t length) {
    *index += *index < 0 ? length : 0;
    return (size_t)*index < (size_t)length;
}

PYL_OUTLINE PyObject *pyl_peek_element_slowly(PyObject *container, int64_t index) {
    PyTypeObject *type = Py_TYPE(container);
    if (pyl_is_ready_string(container) && pyl_is_within(&index, PyUnicode_GET_LENGTH(container))) {
        Py_UCS4 character = PyUnicode_READ_CHAR(container, index);
        return character < 128 ? pyl_characters[character] : NULL;
    }
    if (type == &PyBytes_Type && pyl_is_within(&index, Py_SIZE(container)))
        return (PyObject *)(pyl_zero + (uint8_t)PyBytes_AS_STRING(container)[index]);
    if (PyTuple_Check(container) && pyl_inherits(type, PYL_SPECIAL(__getitem__), &PyTuple_Type))
        return pyl_is_within(&index, Py_SIZE(container)) ? PyTuple_GET_ITEM(container, index) : NULL;
    if (type == &PyByteArray_Type && pyl_is_within(&index, Py_SIZE(container)))
        return (PyObject *)(pyl_zero + (uint8_t)PyByteArray_AS_STRING(container)[index]);
    return NULL;
}

PYL_OUTLINE PyObject *pyl_peek_at_number(PyObject *dict, int64_t key) {
    PyObject **place = NULL;
    return pyl_probe_for_int((PyDictObject *)dict, key, &place) == PYL_PRESENT ? *place : NULL;
}

PYL_API PyObject *pyl_peek_element(PyObject *container, int64_t index) {
    if (pyl_is_ascii(container))
        return pyl_is_within(&index, PyUnicode_GET_LENGTH(container))
                   ? pyl_characters[(int)pyl_ascii_text(container)[index]]
                   : NULL;
    if (pyl_is_plain_sequence(container))
        return pyl_is_within(&index, Py_SIZE(container)) ? PySequence_Fast_ITEMS(container)[index] : NULL;
    if (PyDict_CheckExact(container))
        return pyl_peek_at_number(container, index);
    return pyl_peek_element_slowly(container, index);
}

PYL_API PyObject *pyl_peek_item(PyObject *container, PyObject *key) {
    int64_t index;
    if (PyDict_CheckExact(container))
        return pyl_peek_get(container, key, NULL);
    return pyl_read_int(key, &index) ? pyl_peek_element(container, index) : NULL;
}

PYL_API PyObject **pyl_element_place(PyObject *container, int64_t index) {
    int is_within = PyList_CheckExact(container) && pyl_is_within(&index, Py_SIZE(container));
    return is_within ? ((PyListObject *)container)->ob_item + index : NULL;
}

PYL_API PyObject **pyl_item_place(PyObject *container, PyObject *key) {
    int64_t index;
    return pyl_read_int(key, &index) ? pyl_element_place(container, index) : NULL;
}

PYL_API Py_ssize_t pyl_peek_length(PyObject *container) {
    PyTypeObject *type = Py_TYPE(container);
    if (pyl_is_ready_string(container))
        return PyUnicode_GET_LENGTH(container);
    if (type == &PyTuple_Type || type == &PyList_Type || type == &PyBytes_Type || type == &PyByteArray_Type)
        return Py_SIZE(container);
    if (type == &PyDict_Type)
        return PyDict_GET_SIZE(container);
    if (PyAnySet_CheckExact(container))
        return PySet_GET_SIZE(container);
    lenfunc length = type->tp_as_sequence ? type->tp_as_sequence->sq_length : NULL;
    return (PyList_Check(container) && length == PyList_Type.tp_as_sequence->sq_length) ||
                   (PyTuple_Check(container) && length == PyTuple_Type.tp_as_sequence->sq_length)
               ? Py_SIZE(container)
               : -1;
}

PYL_API int64_t pyl_peek_character_code(PyObject *string) {
    return pyl_is_ready_string(string) && PyUnicode_GET_LENGTH(string) == 1 ? (int64_t)PyUnicode_READ_CHAR(string, 0)
                                                                            : -1;
}

PYL_API PyObject *pyl_peek_seen_type(PyObject *object) {
    return (PyObject *)(pyl_is_resumable(object) ? pyl_builtin_type_of(object) : Py_TYPE(object));
}

PYL_API int64_t pyl_wide_value(PyObject *number) {
    int64_t value;
    return pyl_read_int(number, &value) ? value : 0;
}

PYL_API double pyl_power_of_float(double base, double exponent) {
    double power = isfinite(base) && isfinite(exponent) ? pow(base, exponent) : NAN;
    return isfinite(power) ? power : NAN;
}

PYL_API double pyl_math_function(int function, double operand) {
    static double (*const functions[])(double) = {sin,  cos,  tan,  exp,  log,  log2, log10, log1p, expm1,
                                                  asin, acos, atan, sinh, cosh, tanh, erf,   erfc};
    double result = functions[function](operand);
    return isfinite(result) ? result : NAN;
}
