/* `total_ordering` of an extension type. Unlike that of `functools`, it can do with `__ne__` in place of `__eq__`. */

#define PYL_C_COMPARISON_NAME(comparison) pyl.names[PYL_NAME___lt__ + (comparison)]

/* Gives 0 or 1, or -1 with an exception, or 2 for NotImplemented. */
static int pyl_c_compare_by(int comparison, PyObject *const *operands) {
    PyObject *method = _PyType_Lookup(pyl_c_extension_type_of(operands[0]), PYL_C_COMPARISON_NAME(comparison));
    PyObject *result = pyl_c_call_special(method, (PyObject **)operands, 2);
    int truth = !result ? -1 : result == Py_NotImplemented ? 2 : PyObject_IsTrue(result);
    Py_XDECREF(result);
    return truth;
}

/* `data` is (the comparison that is wanted, the order that the class has, its test of equality). */
static PyObject *pyl_c_derived_comparison(PyObject *data, PyObject *const *operands, Py_ssize_t count) {
    if (count != 2)
        return PyErr_Format(PyExc_TypeError, "expected 1 argument, got %zd", count - 1);
    int wanted = (int)pyl_c_number_at(data, 0), given = (int)pyl_c_number_at(data, 1),
        equality = (int)pyl_c_number_at(data, 2);
    int is_reversed = (wanted > Py_LE) != (given > Py_LE), takes_equal = wanted == Py_LE || wanted == Py_GE;
    int truth = pyl_c_compare_by(given, operands), is_inverse = is_reversed;
    /* What `given` or its negation says of equal operands. Where that is not what is wanted, equality decides. */
    int holds_if_equal = (given == Py_LE || given == Py_GE) != is_reversed;
    if (holds_if_equal != takes_equal && (truth == 0 || truth == 1) && (truth != is_reversed) == holds_if_equal) {
        truth = pyl_c_compare_by(equality, operands);
        is_inverse = (equality == Py_EQ) != takes_equal;
    }
    return truth < 0 ? NULL : truth == 2 ? Py_NewRef(Py_NotImplemented) : pyl_boolean(truth != is_inverse);
}

PYL_COLD int pyl_c_class_defines(PyTypeObject *type, int comparison) {
    PyObject *name = PYL_C_COMPARISON_NAME(comparison), *method = _PyType_Lookup(type, name);
    return method != _PyType_Lookup(&PyBaseObject_Type, name) && !pyl_c_method_data(method, "derived_comparison");
}

/* As in Cython, a class that lacks an order or an equality stays as it is. */
PYL_COLD int pyl_c_class_complete_order(PylClass *record) {
    static PyMethodDef definition = {"derived_comparison", PYL_METHOD(pyl_c_derived_comparison), METH_FASTCALL, NULL};
    static const int orders[] = {Py_LT, Py_LE, Py_GT, Py_GE};
    int given = -1, equality = pyl_c_class_defines(record->type, Py_EQ) ? Py_EQ : Py_NE;
    for (int i = 4; i--;)
        given = pyl_c_class_defines(record->type, orders[i]) ? orders[i] : given;
    for (int i = 0; given >= 0 && pyl_c_class_defines(record->type, equality) && i < 4; i++) {
        if (!pyl_c_class_defines(record->type, orders[i]) &&
            pyl_c_class_set(record, PyUnicode_AsUTF8(PYL_C_COMPARISON_NAME(orders[i])),
                            pyl_c_method_new(&definition, Py_BuildValue("iii", orders[i], given, equality))) < 0)
            return -1;
    }
    return 0;
}
