/* Importing a compiled module: reading its tables once, and running its body each time, or else its source.
 *
 * `inputs` has a byte for whether it is Cython source, and one for whether a directive traces any of it. Then follow
 * the files that it was built from, the source first, each a path from the source's folder, a NUL and a hash of eight
 * bytes. An empty path ends them.
 *
 * `data` is a marshalled tuple (source file name, constants, codes, global names, attribute names, known names).
 *   constants        fill `constants`.
 *   codes            describe `bodies`, each a PylBody or, by its flags, a PylResume. The first is the module's body.
 *                    Each is (name, qualname, docstring or None, flags, argcount, posonlyargcount, kwonlyargcount,
 *                    first line, localsplusnames, localspluskinds, names, position count, line table, slot count,
 *                    whether it is frameless, its file if that is not the source, outline). stubs.c reads the outline.
 *                    The line table is in CPython's format, starts from the first line, and has one code unit for
 *                    each position. Position P is code unit `PYL_FIRST_POSITION + 2 * cell count + P` of the stub.
 *   global names     name the elements of each PylGlobal array.
 *   attribute names  name the elements of `attributes`.
 *   known names      fill `known` with the genuine objects: "builtins.len", "builtins.range", "list.append",
 *                    "math.sqrt". One that was replaced, or whose module is not loaded, gets an object that nothing
 *                    else can reach. */

PYL_COLD void pyl_intern_all(PyObject *names) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++)
        PyUnicode_InternInPlace(&((PyTupleObject *)names)->ob_item[i]);
}

/* Up to 3.13 CPython's compiler makes each constant frozenset a second time, from the order of the first, and the order
 * shows. They stand among the constants, or among those of a display. */
PYL_COLD int pyl_remake_frozensets(PyObject *constants, int depth) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); i++) {
        PyObject **item = &((PyTupleObject *)constants)->ob_item[i];
        if (depth && PyTuple_CheckExact(*item) && pyl_remake_frozensets(*item, depth - 1) < 0)
            return -1;
        if (!PyFrozenSet_CheckExact(*item))
            continue;
        PyObject *members = PySequence_Tuple(*item), *remade = members ? PyFrozenSet_New(members) : NULL;
        Py_XDECREF(members);
        if (!remade)
            return -1;
        Py_SETREF(*item, remade);
    }
    return 0;
}

/* The constants and the caches are never freed, since the library is never unloaded. The source is taken to lie beside
 * `origin`, which may be NULL. */
PYL_COLD int pyl_module_load(PylModule *module, PyObject *origin) {
    PyObject *tables = PyMarshal_ReadObjectFromString(module->data, module->data_size);
    if (!tables)
        return -1;
    module->tables = tables;
    PyObject *constants = pyl_table(module, PYL_TABLE_CONSTANTS);
    PyObject *attribute_names = pyl_table(module, PYL_TABLE_ATTRIBUTE_NAMES);
    if (!PYL_SINCE_314 && pyl_remake_frozensets(constants, 1) < 0)
        return -1;
    pyl_intern_all(pyl_table(module, PYL_TABLE_GLOBAL_NAMES));
    pyl_intern_all(attribute_names);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); i++)
        module->constants[i] = Py_NewRef(PyTuple_GET_ITEM(constants, i));
    pyl_populate(module->attributes, (size_t)PyTuple_GET_SIZE(attribute_names) * sizeof(PylAttribute));
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(attribute_names); i++)
        pyl_attribute_start(&module->attributes[i], PyTuple_GET_ITEM(attribute_names, i));
    module->globals = module->unwatched_globals = pyl_globals_new(module);
    module->codes =
        (PyObject **)PyMem_RawCalloc((size_t)PyTuple_GET_SIZE(pyl_table(module, PYL_TABLE_CODES)), sizeof(PyObject *));
    if (!module->globals || !module->codes) {
        PyErr_NoMemory();
        return -1;
    }
    PyObject *file_name = pyl_table(module, PYL_TABLE_FILE_NAME);
    if (!(module->file_name = origin ? pyl_path_beside(origin, file_name) : Py_NewRef(file_name)))
        return -1;
    pyl_resolve_known(module);
    return 0;
}

static PyObject *pyl_run_as_script(PyThreadState *thread, PyObject *function, PyObject **arguments);

/* Lends the entry of the module's body. It raises ImportError where the module cannot run. */
PYL_COLD PylEntry *pyl_module_entry(PylModule *module, PyObject *origin) {
    if (pyl_start(module) < 0 || (!module->file_name && pyl_module_load(module, origin) < 0) || !pyl_stub(module, 0))
        return NULL;
    PylEntry *entry = pyl_any_entry((PyCodeObject *)module->codes[0]);
    entry->body = pyl_run_as_script;
    return entry;
}

/* Lends `__file__` if that is a str, or gives NULL. */
PYL_COLD PyObject *pyl_file_of(PyObject *globals) {
    PyObject *file = PyDict_GetItemString(globals, "__file__");
    return file && PyUnicode_Check(file) ? file : NULL;
}

PYL_COLD int pyl_ends_with(PyObject *path, const char *suffix) {
    Py_ssize_t length = (Py_ssize_t)strlen(suffix), start = PyUnicode_GET_LENGTH(path) - length;
    for (Py_ssize_t i = 0; start >= 0 && i < length; i++) {
        if (PyUnicode_READ_CHAR(path, start + i) != (Py_UCS4)suffix[i])
            return 0;
    }
    return start >= 0;
}

/* As for bytecode, `__file__` is the Python source where that is present. `inspect` and test runners rely on its being
 * the same as `co_filename`. `runpy` has put the module's own file into `sys.argv` too. */
PYL_COLD int pyl_name_source(PyObject *external, PyObject *globals, PyObject *origin, PyObject *source) {
    PyObject *words = PySys_GetObject("argv");
    if (words && PyList_Check(words) && PyList_GET_SIZE(words) && PyList_GET_ITEM(words, 0) == origin)
        PyList_SetItem(words, 0, Py_NewRef(source));
    if (PyDict_SetItemString(globals, "__file__", source) < 0)
        return -1;
    if (PYL_SINCE_315)
        return 0;
    PyObject *cached = PyObject_CallMethod(external, "_get_cached", "(O)", source);
    int status = cached ? PyDict_SetItemString(globals, "__cached__", cached) : -1;
    Py_XDECREF(cached);
    return status;
}

/* After the module has failed to start, for which its source makes up. Only another build can mend other internals. */
PYL_COLD int pyl_excuse_start(PyObject *source) {
    if (!PyErr_ExceptionMatches(PyExc_ImportError))
        return -1;
    PyErr_Clear();
    if (PyInterpreterState_Get() != PyInterpreterState_Main() || pyl.shared)
        return 0;
    const char *format = "%U runs as source, since it was compiled for Python " PY_VERSION ", whose internals differ";
    return pyl_advise_rebuild(PyUnicode_FromFormat(format, source));
}

/* Gives the code that is to run in `globals`: the stub of the module's body, or else what Python makes of the source.
 */
PYL_COLD PyObject *pyl_choose_code(PylModule *module, PyObject *external, PyObject *globals, PyObject *origin) {
    PyObject *source = NULL, *code = NULL;
    /* `pyrolith run` and the import hook name the source itself, which they have just compiled. */
    int is_library = origin && pyl_ends_with(origin, ".so"), is_cython = module->inputs[PYL_INPUT_IS_CYTHON];
    PylFileState state = is_library ? pyl_compare_source(module, origin, &source) : PYL_FILE_ABSENT;
    int status = state == PYL_FILE_FAILED ? -1 : 0, can_fall_back = source && !is_cython;
    if (status == 0 && source && pyl_ends_with(source, ".py"))
        status = pyl_name_source(external, globals, origin, source);
    if (status == 0 && is_library && is_cython)
        status = pyl_check_cython_inputs(module, origin, source, state);
    if (status == 0 && !(can_fall_back && pyl_is_disabled())) {
        PylEntry *entry;
        if (can_fall_back && state == PYL_FILE_CHANGED)
            status = pyl_warn_of_change(module, source, "so the source runs");
        else if ((entry = pyl_module_entry(module, origin)))
            code = Py_NewRef(entry->code);
        else
            status = can_fall_back ? pyl_excuse_start(source) : -1;
    }
    if (status == 0 && !code)
        code = pyl_call_loading("switch_to_source", "(OOi)", globals, source, state == PYL_FILE_CHANGED);
    Py_XDECREF(source);
    return code;
}

PYL_COLD PyObject *pyl_run_body(PylModule *module, PyObject *globals, PyObject *locals) {
    PyObject *spec = PyDict_GetItem(globals, PYL_NAME(__spec__)), *stub = module->codes[0];
    /* This shows that the compiled code is what runs. */
    if (spec && PyObject_SetAttrString(spec, "loader_state", (PyObject *)pyl_any_entry((PyCodeObject *)stub)) < 0 &&
        !pyl_swallow(PyExc_AttributeError))
        return NULL;
    if (pyl_serve_siblings() < 0)
        return NULL;
    PyObject *function = PyFunction_New(stub, globals);
    if (!function)
        return NULL;
    Py_INCREF(locals);
    static int running_count;
    running_count++;
    PyObject *result = pyl_enter(pyl_current_thread(), function, &locals, (PylBody)module->bodies[0]);
    if (--running_count == 0)
        pyl_give_back_import_pages();
    return result;
}

PYL_COLD PyObject *pyl_module_run(PylModule *module, PyObject *globals, PyObject *locals) {
    PyObject *origin = Py_XNewRef(pyl_file_of(globals)), *code = NULL, *result = NULL;
    PyObject *external = PyImport_ImportModuleLevel("_frozen_importlib_external", NULL, NULL, NULL, 0);
    if (external && pyl_extend_loader(external) == 0 && (code = pyl_choose_code(module, external, globals, origin)) &&
        (PyDict_GetItemString(globals, "__builtins__") ||
         PyDict_SetItemString(globals, "__builtins__", PyEval_GetBuiltins()) == 0))
        result = module->codes && code == module->codes[0] ? pyl_run_body(module, globals, locals)
                                                           : PyEval_EvalCode(code, globals, locals);
    Py_XDECREF(code);
    Py_XDECREF(external);
    Py_XDECREF(origin);
    return result;
}

/* What `exec` of the module's stub comes to, as under `python -m`. */
static PyObject *pyl_run_as_script(PyThreadState *thread, PyObject *function, PyObject **arguments) {
    (void)thread;
    PylModule *module = pyl_any_entry((PyCodeObject *)PyFunction_GET_CODE(function))->module;
    PyObject *result = pyl_module_run(module, PyFunction_GET_GLOBALS(function), arguments[0]);
    Py_DECREF(arguments[0]);
    Py_DECREF(function);
    return result;
}

PYL_INLINE PylModule *pyl_module_of(PyModuleDef *definition) {
    return (PylModule *)((char *)definition - offsetof(PylModule, definition));
}

PYL_COLD int pyl_module_exec(PyObject *object) {
    /* `importlib.reload` skips a module that has state, even of no size. */
    PyMem_Free(((PyModuleObject *)object)->md_state);
    ((PyModuleObject *)object)->md_state = NULL;
    PyObject *globals = PyModule_GetDict(object);
    return pyl_status_of(pyl_module_run(pyl_module_of(PyModule_GetDef(object)), globals, globals));
}

/* Keeps a copy that belongs to no interpreter, unless there is one. */
PYL_COLD int pyl_keep_text(char **kept, PyObject *text) {
    PyObject *encoded = *kept ? NULL : PyUnicode_EncodeFSDefault(text);
    if (encoded && !(*kept = strdup(PyBytes_AS_STRING(encoded))))
        PyErr_NoMemory();
    Py_XDECREF(encoded);
    return *kept ? 0 : -1;
}

/* A spec whose `loader_state` is "pyrolith.body" gets the entry of the module's body there. */
PYL_COLD PyObject *pyl_module_create(PyObject *spec, PyModuleDef *definition) {
    PylModule *module = pyl_module_of(definition);
    PyObject *name = PyObject_GetAttrString(spec, "name"),
             *origin = name ? PyObject_GetAttrString(spec, "origin") : NULL;
    PyObject *request = origin ? PyObject_GetAttrString(spec, "loader_state") : NULL, *object = NULL;
    int status =
        request && pyl_keep_text(&module->import_name, name) == 0 ? pyl_keep_text(&module->origin, origin) : -1;
    if (status == 0 && PyUnicode_Check(request) && PyUnicode_CompareWithASCIIString(request, "pyrolith.body") == 0) {
        PylEntry *entry = pyl_module_entry(module, origin);
        status = entry ? PyObject_SetAttrString(spec, "loader_state", (PyObject *)entry) : -1;
    }
    if (status == 0)
        object = PyModule_NewObject(name);
    Py_XDECREF(request);
    Py_XDECREF(origin);
    Py_XDECREF(name);
    return object;
}

/* In an interpreter that has a GIL of its own, only the source runs. */
static PyModuleDef_Slot pyl_module_slots[] = {
    {Py_mod_create, (void *)pyl_module_create},
    {Py_mod_exec, (void *)pyl_module_exec},
#if PYL_SINCE_312
    {Py_mod_multiple_interpreters, Py_MOD_PER_INTERPRETER_GIL_SUPPORTED},
#endif
    {0, NULL},
};

/* It makes no object: from 3.13 it runs in the main interpreter, whichever one imports the module. */
PYL_API PyObject *pyl_module_init(PylModule *module, const char *name, const char *inputs, const char *data,
                                  Py_ssize_t size, PyObject **constants, void *const *bodies, PylAttribute *attributes,
                                  PyObject **known) {
    if (!module->data) {
        module->definition =
            (PyModuleDef){.m_base = PyModuleDef_HEAD_INIT, .m_name = name, .m_slots = pyl_module_slots};
        module->inputs = inputs;
        module->data = data;
        module->data_size = size;
        module->constants = constants;
        module->bodies = bodies;
        module->attributes = attributes;
        module->known = known;
    }
    return PyModuleDef_Init(&module->definition);
}
