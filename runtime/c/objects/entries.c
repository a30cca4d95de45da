/* The type of entries. `cloudpickle` and `dill` pickle one as they copy a function's code object to another process.
 * That finds a build of the same source and takes the body from it, without running the module. */

/* What `inputs` starts with. */
enum { PYL_INPUT_IS_CYTHON, PYL_INPUT_IS_TRACED, PYL_INPUT_LETS_STOP_ITERATION_OUT, PYL_FIRST_INPUT };

/* The hash that follows the path of an input. */
PYL_INLINE uint64_t pyl_input_hash(const char *input) {
    return pyl_hash_at(input + strlen(input) + 1);
}

PYL_INLINE unsigned long long pyl_fingerprint(PylEntry *entry) {
    return pyl_input_hash(entry->module->inputs + PYL_FIRST_INPUT) ^ entry->digest;
}

PYL_COLD PyObject *pyl_entry_reduce(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    /* It is one object, so that a pickle holds it once. */
    static PyObject *text;
    PylEntry *entry = (PylEntry *)self;
    PylModule *module = entry->module;
    if (!text && !(text = PyUnicode_FromString(pyl_loading_text)))
        return NULL;
    PyObject *builtins = PyImport_ImportModule("builtins");
    PyObject *evaluate = builtins ? PyObject_GetAttrString(builtins, "eval") : NULL;
    Py_XDECREF(builtins);
    if (!evaluate)
        return NULL;
    return Py_BuildValue("N(s{sssOs(O&O&iiK)})", evaluate, PYL_LOADING ".find_entry(*place)", "name", PYL_LOADING_NAME,
                         "text", text, "place", PyUnicode_DecodeFSDefault, module->import_name,
                         PyUnicode_DecodeFSDefault, module->origin, module->inputs[PYL_INPUT_IS_CYTHON], entry->index,
                         pyl_fingerprint(entry));
}

/* Gives the entry of another body of the module, or None if that is not the one that was pickled. */
PYL_COLD PyObject *pyl_entry_find(PyObject *self, PyObject *arguments) {
    PylModule *module = ((PylEntry *)self)->module;
    unsigned long long fingerprint;
    int index;
    if (!PyArg_ParseTuple(arguments, "iK", &index, &fingerprint))
        return NULL;
    if (index < 0 || index >= PyTuple_GET_SIZE(pyl_table(module, PYL_TABLE_CODES)))
        Py_RETURN_NONE;
    PyObject *stub = pyl_stub(module, index);
    if (!stub)
        return NULL;
    PylEntry *entry = pyl_any_entry((PyCodeObject *)stub);
    return Py_NewRef(pyl_fingerprint(entry) == fingerprint ? (PyObject *)entry : Py_None);
}

/* The stub of the module's body, or None for Cython source, which can run only once. */
PYL_COLD PyObject *pyl_entry_script(PyObject *self, void *Py_UNUSED(nothing)) {
    PylModule *module = ((PylEntry *)self)->module;
    return Py_XNewRef(module->inputs[PYL_INPUT_IS_CYTHON] ? Py_None : pyl_stub(module, 0));
}

static PyMethodDef pyl_entry_methods[] = {
    {"__reduce__", pyl_entry_reduce, METH_NOARGS, NULL},
    {"find", pyl_entry_find, METH_VARARGS, NULL},
    {0},
};

static PyGetSetDef pyl_entry_fields[] = {{"script", pyl_entry_script, NULL, NULL, NULL}, {0}};

static PyNumberMethods pyl_entry_as_number = {.nb_negative = pyl_entry_negative};

static PyTypeObject pyl_entry_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "pyrolith.compiled_body",
    .tp_basicsize = sizeof(PylEntry),
    .tp_as_number = &pyl_entry_as_number,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .tp_methods = pyl_entry_methods,
    .tp_getset = pyl_entry_fields,
};
