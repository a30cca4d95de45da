/* The genuine builtins and library functions that generated code compares its callables with. */

/* What stands for one that was replaced. No program can reach it, so nothing compares equal. */
static PyObject pyl_unknown = {.ob_refcnt = 1 << 29, .ob_type = &PyBaseObject_Type};

static PylModule *pyl_incomplete_modules;

PYL_COLD int pyl_is_genuine(PyObject *candidate, PyObject *owner, const char *name) {
    if (PyCFunction_Check(candidate))
        return PyCFunction_GET_SELF(candidate) == owner &&
               strcmp(((PyCFunctionObject *)candidate)->m_ml->ml_name, name) == 0;
    if (Py_IS_TYPE(candidate, &PyMethodDescr_Type))
        return (PyObject *)PyDescr_TYPE(candidate) == owner;
    if (!PyType_Check(candidate) || !(((PyTypeObject *)candidate)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE))
        return 0;
    const char *type_name = ((PyTypeObject *)candidate)->tp_name, *dot = strrchr(type_name, '.');
    return strcmp(dot ? dot + 1 : type_name, name) == 0;
}

/* Lends a member of a module or type if it is what its name says, or else gives `pyl_unknown`. */
PYL_COLD PyObject *pyl_genuine_member(PyObject *owner, const char *name) {
    PyObject *dict = PyType_Check(owner) ? pyl_type_dict((PyTypeObject *)owner) : Py_NewRef(PyModule_GetDict(owner));
    PyObject *member = PyDict_GetItemString(dict, name);
    Py_DECREF(dict);
    return member && pyl_is_genuine(member, owner, name) ? member : &pyl_unknown;
}

/* Lends the object that "owner.member" names, or gives NULL if its module may yet be loaded. */
PYL_COLD PyObject *pyl_find_known(const char *path) {
    char owner_name[64];
    const char *dot = strrchr(path, '.');
    PyOS_snprintf(owner_name, sizeof owner_name, "%.*s", (int)(dot - path), path);
    PyObject *modules = PyImport_GetModuleDict(), *builtins = PyDict_GetItemString(modules, "builtins");
    PyObject *owner = builtins && PyModule_Check(builtins) ? pyl_genuine_member(builtins, owner_name) : &pyl_unknown;
    if (PyType_Check(owner))
        return pyl_genuine_member(owner, dot + 1);
    if (!(owner = PyDict_GetItemString(modules, owner_name)))
        return NULL;
    /* `cmath` under the name of `math` has a `sqrt` too. */
    PyModuleDef *definition = PyModule_Check(owner) ? PyModule_GetDef(owner) : NULL;
    int is_genuine = definition && strcmp(definition->m_name, owner_name) == 0;
    return is_genuine ? pyl_genuine_member(owner, dot + 1) : &pyl_unknown;
}

/* Fills what it can of the known names, and remembers the module if some must wait for an import. */
PYL_COLD void pyl_resolve_known(PylModule *module) {
    PyObject *names = pyl_table(module, PYL_TABLE_KNOWN_NAMES);
    int is_complete = 1;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        if (module->known[i] && module->known[i] != &pyl_unknown)
            continue;
        PyObject *found = pyl_find_known((const char *)PyUnicode_1BYTE_DATA(PyTuple_GET_ITEM(names, i)));
        is_complete &= found != NULL;
        module->known[i] = found && found != &pyl_unknown ? Py_NewRef(found) : &pyl_unknown;
    }
    if (!is_complete) {
        module->next_incomplete = pyl_incomplete_modules;
        pyl_incomplete_modules = module;
    }
}

/* After an import statement. */
PYL_INLINE void pyl_retry_known(void) {
    static Py_ssize_t loaded_count;
    PyObject *modules = pyl_incomplete_modules ? PyImport_GetModuleDict() : NULL;
    if (!modules || !PyDict_Check(modules) || PyDict_GET_SIZE(modules) == loaded_count)
        return;
    loaded_count = PyDict_GET_SIZE(modules);
    PylModule *module = pyl_incomplete_modules;
    pyl_incomplete_modules = NULL;
    while (module) {
        PylModule *next = module->next_incomplete;
        pyl_resolve_known(module);
        module = next;
    }
}
