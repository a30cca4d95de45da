/* The `__doc__` or `__module__` of a class whose instances have a property of that name. Both live under one key of the
 * class's dict, so one object is the class's string and the instances' descriptor.
 *
 * As in Cython, a string that the body assigns to `__module__` is only for the instances too. */

typedef struct {
    PyUnicodeObject text;
    PyObject *descriptor;
} PylTitle;

static PyObject *pyl_c_title_get(PylTitle *title, PyObject *instance, PyObject *type) {
    if (!instance)
        return PyUnicode_FromObject((PyObject *)title);
    if (PyUnicode_CheckExact(title->descriptor))
        return Py_NewRef(title->descriptor);
    return Py_TYPE(title->descriptor)->tp_descr_get(title->descriptor, instance, type);
}

static int pyl_c_title_set(PylTitle *title, PyObject *instance, PyObject *value) {
    if (PyUnicode_CheckExact(title->descriptor))
        return pyl_c_fail(PyExc_AttributeError, "'%s' object attribute '__module__' is read-only",
                          Py_TYPE(instance)->tp_name);
    return Py_TYPE(title->descriptor)->tp_descr_set(title->descriptor, instance, value);
}

/* A pickle of the class names its module by a plain string. */
static PyObject *pyl_c_title_reduce(PyObject *title, PyObject *Py_UNUSED(nothing)) {
    return Py_BuildValue("O(N)", &PyUnicode_Type, PyUnicode_FromObject(title));
}

static int pyl_c_is_property(PyObject *object) {
    return Py_TYPE(object)->tp_descr_get && Py_TYPE(object)->tp_descr_set;
}

/* Gives `second` itself unless one of the two is a string and the other a property, or they are two names of a module.
 * Like its class, it is never freed. */
PYL_COLD PyObject *pyl_c_title_of(PyObject *first, PyObject *second, int is_module) {
    static PyMethodDef methods[] = {{"__reduce__", pyl_c_title_reduce, METH_NOARGS, NULL}, {0}};
    static PyType_Slot slots[] = {
        {Py_tp_descr_get, (void *)pyl_c_title_get},
        {Py_tp_descr_set, (void *)pyl_c_title_set},
        {Py_tp_methods, methods},
        {0, NULL},
    };
    static PyType_Spec specification = {
        "pyrolith.title", sizeof(PylTitle), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE, slots};
    int is_renamed = is_module && first && PyUnicode_CheckExact(first) && PyUnicode_CheckExact(second) &&
                     PyUnicode_Compare(first, second) != 0;
    PyObject *text = PyUnicode_CheckExact(second) && !is_renamed ? second : first,
             *descriptor = text == second ? first : second;
    if (!is_renamed && (!first || !PyUnicode_Check(text) || !pyl_c_is_property(descriptor)))
        return Py_NewRef(second);
    PyObject *type = PyType_FromSpecWithBases(&specification, (PyObject *)&PyUnicode_Type);
    PyObject *arguments = type ? PyTuple_Pack(1, text) : NULL;
    PyObject *title = arguments ? PyUnicode_Type.tp_new((PyTypeObject *)type, arguments, NULL) : NULL;
    if (title)
        ((PylTitle *)title)->descriptor = Py_NewRef(descriptor);
    Py_XDECREF(arguments);
    Py_XDECREF(type);
    return title;
}
