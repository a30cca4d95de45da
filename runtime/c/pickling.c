/* Pickling an entry, which `cloudpickle` and `dill` do as they copy a closure's code object to another process.
 *
 * The entry of a module's body is found again as its `__spec__.loader_state`, and is called to find the others. Those
 * tools see no use of a global in a stub and so copy none. The function runs with its module's globals instead. */

PYL_COLD PyObject *pyl_module_stub(PylModule *module, int index) {
    return module->codes[index] ? module->codes[index] : pyl_stub_new(module, index);
}

PYL_COLD PyObject *pyl_entry_reduce(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    PylEntry *entry = (PylEntry *)self;
    PylModule *module = entry->module;
    if (entry->index != 0)
        return Py_BuildValue("O(iOi)", pyl_any_entry((PyCodeObject *)module->codes[0]), entry->index,
                             entry->code->co_qualname, entry->code->co_firstlineno);
    PyObject *pkgutil = PyImport_ImportModule("pkgutil");
    PyObject *resolve = pkgutil ? PyObject_GetAttrString(pkgutil, "resolve_name") : NULL;
    Py_XDECREF(pkgutil);
    if (!resolve)
        return NULL;
    return Py_BuildValue("N(N)", resolve, PyUnicode_FromFormat("%S:__spec__.loader_state", module->import_name));
}

/* Gives a twin of the entry that was pickled, which knows the module's globals. */
PYL_COLD PyObject *pyl_entry_restore(PyObject *self, PyObject *arguments, PyObject *Py_UNUSED(keywords)) {
    PylModule *module = ((PylEntry *)self)->module;
    PyObject *qualname;
    int index, first_line;
    if (!PyArg_ParseTuple(arguments, "iUi", &index, &qualname, &first_line))
        return NULL;
    PyCodeObject *stub = NULL;
    if (index > 0 && index < PyTuple_GET_SIZE(pyl_table(module, PYL_TABLE_CODES)) &&
        !(stub = (PyCodeObject *)pyl_module_stub(module, index)))
        return NULL;
    if (!stub || stub->co_firstlineno != first_line || PyUnicode_Compare(stub->co_qualname, qualname) != 0)
        return PyErr_Format(PyExc_ImportError, "the compiled module '%S' has changed since %U() was pickled",
                            module->import_name, qualname);
    PyObject *home = PyImport_Import(module->import_name);
    PyObject *globals = home ? Py_XNewRef(PyModule_GetDict(home)) : NULL;
    Py_XDECREF(home);
    PylEntry *twin = globals ? PyObject_New(PylEntry, pyl.entry_type) : NULL;
    if (!twin) {
        Py_XDECREF(globals);
        return NULL;
    }
    const size_t header = sizeof(PyObject);
    memcpy((char *)twin + header, (char *)pyl_any_entry(stub) + header, sizeof *twin - header);
    twin->home_globals = globals;
    return (PyObject *)twin;
}

PYL_COLD void pyl_entry_dealloc(PyObject *self) {
    Py_XDECREF(((PylEntry *)self)->home_globals);
    PyObject_Free(self);
}

static PyMethodDef pyl_entry_methods[] = {{"__reduce__", pyl_entry_reduce, METH_NOARGS, NULL}, {0}};

static PyNumberMethods pyl_entry_as_number = {.nb_negative = pyl_entry_negative};

static PyTypeObject pyl_entry_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "pyrolith.compiled_body",
    .tp_basicsize = sizeof(PylEntry),
    .tp_dealloc = pyl_entry_dealloc,
    .tp_as_number = &pyl_entry_as_number,
    .tp_call = pyl_entry_restore,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_methods = pyl_entry_methods,
};

/* Leaves the entry of the module's body where an unpickler looks for it. */
PYL_COLD int pyl_publish_entry(PylModule *module, PyObject *globals) {
    PyObject *spec = PyDict_GetItem(globals, PYL_NAME(__spec__)), *name = PyDict_GetItem(globals, PYL_NAME(__name__));
    Py_XSETREF(module->import_name, Py_NewRef(name ? name : Py_None));
    if (!spec || spec == Py_None)
        return 0;
    PyObject *entry = (PyObject *)pyl_any_entry((PyCodeObject *)module->codes[0]);
    return PyObject_SetAttrString(spec, "loader_state", entry) == 0 ? 0 : pyl_swallow(PyExc_AttributeError) - 1;
}
