/* Importing a compiled module: reading its tables once, and running its body each time. */

PYL_COLD void pyl_intern_all(PyObject *names) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++)
        PyUnicode_InternInPlace(&((PyTupleObject *)names)->ob_item[i]);
}

/* The source is taken to lie beside the module. */
PYL_COLD PyObject *pyl_source_path(PyObject *globals, PyObject *file_name) {
    PyObject *origin = PyDict_GetItem(globals, PYL_NAME(__file__));
    return origin && PyUnicode_Check(origin) ? pyl_path_beside(origin, file_name) : Py_NewRef(file_name);
}

/* As for bytecode, `__file__` is the Python source where that is present. `inspect` and test runners rely on its being
 * the same as `co_filename`. */
PYL_COLD int pyl_name_source(PylModule *module, PyObject *globals) {
    if (!PyDict_GetItem(globals, PYL_NAME(__file__)))
        return 0;
    PyObject *path = pyl_source_path(globals, pyl_table(module, PYL_TABLE_FILE_NAME));
    PyObject *encoded = path ? PyUnicode_EncodeFSDefault(path) : NULL;
    int status = encoded ? 0 : -1;
    const char *suffix = encoded ? strrchr(PyBytes_AS_STRING(encoded), '.') : NULL;
    if (suffix && strcmp(suffix, ".py") == 0 && access(PyBytes_AS_STRING(encoded), F_OK) == 0)
        status = PyDict_SetItem(globals, PYL_NAME(__file__), path);
    Py_XDECREF(encoded);
    Py_XDECREF(path);
    return status;
}

/* Nothing that this makes is ever freed, since the library is never unloaded. */
PYL_COLD int pyl_module_load(PylModule *module, PyObject *globals) {
    PyObject *tables = PyMarshal_ReadObjectFromString(module->data, module->data_size);
    if (!tables)
        return -1;
    module->tables = tables;
    PyObject *constants = pyl_table(module, PYL_TABLE_CONSTANTS);
    PyObject *attribute_names = pyl_table(module, PYL_TABLE_ATTRIBUTE_NAMES);
    pyl_intern_all(pyl_table(module, PYL_TABLE_GLOBAL_NAMES));
    pyl_intern_all(attribute_names);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); i++)
        module->constants[i] = PyTuple_GET_ITEM(constants, i);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(attribute_names); i++) {
        module->attributes[i].name = PyTuple_GET_ITEM(attribute_names, i);
        module->attributes[i].version = module->attributes[i].versions[0] = PYL_NO_VERSION;
    }
    module->globals = module->unwatched_globals = pyl_globals_new(module);
    module->codes = PyMem_RawCalloc((size_t)PyTuple_GET_SIZE(pyl_table(module, PYL_TABLE_CODES)), sizeof(PyObject *));
    if (!module->globals || !module->codes) {
        PyErr_NoMemory();
        return -1;
    }
    if (!(module->file_name = pyl_source_path(globals, pyl_table(module, PYL_TABLE_FILE_NAME))))
        return -1;
    pyl_resolve_known(module);
    return 0;
}

PYL_COLD int pyl_module_exec(PyObject *object) {
    PylModule *module = (PylModule *)((char *)PyModule_GetDef(object) - offsetof(PylModule, definition));
    PyObject *globals = PyModule_GetDict(object);
    if (pyl_start(module->definition.m_name) < 0 || (!module->file_name && pyl_module_load(module, globals) < 0))
        return -1;
    /* `importlib.reload` skips a module that has state, even of no size. */
    PyMem_Free(((PyModuleObject *)object)->md_state);
    ((PyModuleObject *)object)->md_state = NULL;
    PyObject *stub = pyl_module_stub(module, 0);
    if (!stub || pyl_name_source(module, globals) < 0 || pyl_publish_entry(module, globals) < 0 ||
        !PyDict_SetDefault(globals, PYL_NAME(__builtins__), PyEval_GetBuiltins()))
        return -1;
    PyObject *function = PyFunction_New(stub, globals);
    if (!function)
        return -1;
    PyObject *namespace = Py_NewRef(globals);
    return pyl_status_of(pyl_enter(pyl_current_thread(), function, &namespace, (PylBody)module->bodies[0]));
}

static PyModuleDef_Slot pyl_module_slots[] = {{Py_mod_exec, (void *)pyl_module_exec}, {0, NULL}};

/* It makes no object: from 3.13 it runs in the main interpreter, whichever one imports the module. */
PYL_QUIET PyObject *pyl_module_init(PylModule *module, const char *name, const char *data, Py_ssize_t size,
                                    PyObject **constants, void *const *bodies, PylAttribute *attributes,
                                    PyObject **known) {
    if (!module->data) {
        module->definition = (PyModuleDef){PyModuleDef_HEAD_INIT, .m_name = name, .m_slots = pyl_module_slots};
        module->data = data;
        module->data_size = size;
        module->constants = constants;
        module->bodies = bodies;
        module->attributes = attributes;
        module->known = known;
    }
    return PyModuleDef_Init(&module->definition);
}
