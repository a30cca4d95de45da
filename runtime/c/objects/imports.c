/* Import statements. */

/* Whether a module has finished loading, as far as can be told with no unknown code. Its keys are all exact strs. */
PYL_INLINE int pyl_is_loaded(PyObject *scope) {
    PyObject *specification = pyl_dict_find(scope, PYL_NAME(__spec__)), *own = NULL;
    PylPresence presence = specification ? pyl_seek_attribute(specification, PYL_SPECIAL(_initializing), &own) : PYL_UNSURE;
    return presence == PYL_ABSENT || (presence == PYL_PRESENT && own == Py_False);
}

/* What the genuine `__import__` would give for an absolute import of a loaded module, if it would do nothing else. */
PYL_INLINE PyObject *pyl_find_loaded(PyObject *name, PyObject *from_list) {
    PyObject *modules = PyImport_GetModuleDict(), *module = NULL;
    if (!PyDict_CheckExact(modules) || !pyl_is_ascii(name) || !PyUnicode_GET_LENGTH(name) ||
        !(module = pyl_find_in_dict(modules, name, NULL)) || !PyModule_CheckExact(module))
        return NULL;
    PyObject *scope = PyModule_GetDict(module);
    if (!DK_IS_UNICODE(((PyDictObject *)scope)->ma_keys) || !pyl_is_loaded(scope))
        return NULL;
    if (from_list == Py_None)
        return strchr(pyl_ascii_text(name), '.') ? NULL : module;
    int may_be_package = pyl_dict_find(scope, PYL_NAME(__path__)) || pyl_dict_find(scope, PYL_NAME(__getattr__));
    return may_be_package ? NULL : module;
}

PYL_API PyObject *pyl_import_name(PyThreadState *thread, PylFrame *frame, PyObject *name, PyObject *from_list,
                                  PyObject *level) {
    if (PYL_UNLIKELY(pyl_sign(level) < 0)) {
        /* As in Python 2, a module of the same package comes first. */
        PyObject *one = PyLong_FromLong(1), *sibling = pyl_import_name(thread, frame, name, from_list, one);
        Py_DECREF(one);
        if (sibling || !pyl_swallow(PyExc_ImportError))
            return sibling;
        level = (PyObject *)pyl_zero;
    }
    PyObject *importer;
    int status = pyl_mapping_find(frame->f_builtins, PYL_NAME(__import__), &importer);
    if (status <= 0)
        return status < 0 ? NULL : PyErr_Format(PyExc_ImportError, "__import__ not found");
    PyObject *arguments[] = {name, frame->f_globals, frame->f_locals ? frame->f_locals : Py_None, from_list, level};
    /* From 3.14 `-X importtime` reports these imports too. Late in a shutdown there is no table of modules. */
    int is_plain = !PYL_SINCE_314 && level == (PyObject *)pyl_zero && Py_IsInitialized() &&
                   PyCFunction_CheckExact(importer) && ((PyCFunctionObject *)importer)->m_ml == pyl_import_definition;
    PyObject *module = is_plain ? Py_XNewRef(pyl_find_loaded(name, from_list)) : NULL;
    if (!module)
        module = PyObject_Vectorcall(importer, arguments, 5, NULL);
    Py_DECREF(importer);
    if (module)
        pyl_retry_known();
    return module;
}

PYL_API PyObject *pyl_import_lazily(PyThreadState *thread, PylFrame *frame, PyObject *name, PyObject *from_list,
                                    PyObject *level, int has_keyword) {
#if PYL_SINCE_315
    PyObject *module = _PyEval_LazyImportName(thread, frame->f_builtins, frame->f_globals, frame->f_locals, name,
                                              from_list, level, has_keyword);
    if (module)
        pyl_retry_known();
    return module;
#else
    (void)has_keyword;
    return pyl_import_name(thread, frame, name, from_list, level);
#endif
}

/* The interpreter does this itself. Its errors weigh where the module lies and what it may shadow, in ways that change
 * with each patch release. */
PYL_API PyObject *pyl_import_from(PyObject *source, PyObject *name) {
#if PYL_SINCE_314
    PyThreadState *thread = pyl_current_thread();
#if PYL_SINCE_315
    if (PyLazyImport_CheckExact(source))
        return _PyEval_LazyImportFrom(thread, PYL_CURRENT_FRAME(thread), source, name);
#endif
    return _PyEval_ImportFrom(thread, source, name);
#else
    PyObject *value = PyModule_CheckExact(source) ? PyDict_GetItemWithError(PyModule_GetDict(source), name) : NULL;
    if (value && !_PyType_Lookup(&PyModule_Type, name))
        return Py_NewRef(value);
    PyObject *function = PyErr_Occurred() ? NULL : pyl_instruction_function(IMPORT_FROM, 0, 1, name);
    value = function ? pyl_call_unseen(function, &source, 1) : NULL;
    Py_XDECREF(function);
    return value;
#endif
}

/* The source's `__all__`, or else the keys of its `__dict__`. */
PYL_COLD PyObject *pyl_exported_names(PyObject *source, int *is_listed) {
    PyObject *names, *dict;
    if ((*is_listed = pyl_get_optional_attr(source, PYL_NAME(__all__), &names)) != 0)
        return names;
    int status = pyl_get_optional_attr(source, PYL_NAME(__dict__), &dict);
    if (status == 0)
        PyErr_SetString(PyExc_ImportError, "from-import-* object has no __dict__ and no __all__");
    names = dict ? PyMapping_Keys(dict) : NULL;
    Py_XDECREF(dict);
    return names;
}

PYL_COLD int pyl_reject_export(PyObject *source, PyObject *name, int is_listed) {
    PyObject *source_name = PyObject_GetAttr(source, PYL_NAME(__name__));
    if (source_name && !PyUnicode_Check(source_name))
        PyErr_Format(PyExc_TypeError, "module __name__ must be a string, not %.100s", Py_TYPE(source_name)->tp_name);
    else if (source_name)
        PyErr_Format(PyExc_TypeError, "%s in %U.%s must be str, not %.100s", is_listed ? "Item" : "Key", source_name,
                     is_listed ? "__all__" : "__dict__", Py_TYPE(name)->tp_name);
    Py_XDECREF(source_name);
    return -1;
}

PYL_COLD int pyl_import_export(PylFrame *frame, PyObject *source, PyObject *name, int is_listed) {
    if (!PyUnicode_Check(name))
        return pyl_reject_export(source, name, is_listed);
    if (!is_listed && PyUnicode_GetLength(name) > 0 && PyUnicode_ReadChar(name, 0) == '_')
        return 0;
    PyObject *value = PyObject_GetAttr(source, name);
    int status = value ? pyl_name_set(frame, name, value) : -1;
    Py_XDECREF(value);
    return status;
}

PYL_API int pyl_import_star(PylFrame *frame, PyObject *source) {
    int is_listed;
    PyObject *names = pyl_exported_names(source, &is_listed);
    int status = names ? 0 : -1;
    for (Py_ssize_t i = 0; status == 0; i++) {
        PyObject *name = PySequence_GetItem(names, i);
        if (!name) {
            status = pyl_swallow(PyExc_IndexError) - 1;
            break;
        }
        status = pyl_import_export(frame, source, name, is_listed);
        Py_DECREF(name);
    }
    Py_XDECREF(names);
    return status;
}
