/* The properties of extension types. As in Cython they are getset descriptors, and not instances of `property`. */

/* Like its class, it is never freed. */
typedef struct {
    PyGetSetDef definition;
    PyObject *property; /* It keeps the three functions and the docstring alive. */
    PylMethod get, set, remove;
} PylProperty;

static PyObject *pyl_c_property_get(PyObject *self, void *closure) {
    return pyl_c_run(&((PylProperty *)closure)->get, &self, 1);
}

static int pyl_c_property_set(PyObject *self, PyObject *value, void *closure) {
    PylProperty *property = (PylProperty *)closure;
    PylMethod *method = value ? &property->set : &property->remove;
    PyObject *arguments[] = {self, value};
    if (!method->function)
        return pyl_c_fail(PyExc_NotImplementedError, value ? "__set__" : "__del__");
    return pyl_status_of(pyl_c_run(method, arguments, value ? 2 : 1));
}

/* Lends an attribute that the object itself holds, or gives NULL for None. */
PYL_COLD PyObject *pyl_c_property_part(PyObject *property, const char *name) {
    PyObject *part = PyObject_GetAttrString(property, name);
    Py_XDECREF(part);
    return part == Py_None ? NULL : part;
}

/* What the class gets for a value in its body. A property whose functions have other names was made by a plain call,
 * and stays what it is. */
PYL_COLD PyObject *pyl_c_member_for(PyTypeObject *type, PyObject *name, PyObject *value) {
    if (!Py_IS_TYPE(value, &PyProperty_Type))
        return Py_NewRef(value);
    PyObject *parts[3], *docstring = pyl_c_property_part(value, "__doc__");
    for (int i = 0; i < 3; i++) {
        parts[i] = pyl_c_property_part(value, (const char *[]){"fget", "fset", "fdel"}[i]);
        if (parts[i] &&
            !(PyFunction_Check(parts[i]) && !PyUnicode_Compare(((PyFunctionObject *)parts[i])->func_name, name)))
            return Py_NewRef(value);
    }
    PylProperty *property = PyErr_Occurred() ? NULL : (PylProperty *)PyMem_RawMalloc(sizeof *property);
    if (!property)
        return PyErr_Occurred() ? NULL : PyErr_NoMemory();
    const char *text = docstring && PyUnicode_Check(docstring) ? PyUnicode_AsUTF8(Py_NewRef(docstring)) : NULL;
    PyGetSetDef definition = {PyUnicode_AsUTF8(Py_NewRef(name)), parts[0] ? pyl_c_property_get : NULL,
                              parts[1] || parts[2] ? pyl_c_property_set : NULL, text, property};
    *property = (PylProperty){definition, Py_NewRef(value), pyl_c_method_of(parts[0]), pyl_c_method_of(parts[1]),
                              pyl_c_method_of(parts[2])};
    return PyErr_Occurred() ? NULL : PyDescr_NewGetSet(type, &property->definition);
}
