/* Import statements. */

/* Whether a module has finished loading, as far as can be told with no unknown code. Its keys are all exact strs. */
PYL_INLINE int pyl_is_loaded(PyObject *scope) {
    PyObject *specification = pyl_dict_find(scope, PYL_NAME(__spec__)), *own = NULL;
    PylPresence presence =
        specification ? pyl_seek_attribute(specification, PYL_SPECIAL(_initializing), &own) : PYL_UNSURE;
    return presence == PYL_ABSENT || (presence == PYL_PRESENT && own == Py_False);
}

/* Whether a package has each name already, so that `from` has no submodule to load. */
PYL_INLINE int pyl_has_all(PyObject *scope, PyObject *names) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        PyObject *name = PyTuple_GET_ITEM(names, i);
        if (!pyl_is_ascii(name) || *pyl_ascii_text(name) == '*' || !pyl_find_in_dict(scope, name, NULL))
            return 0;
    }
    return 1;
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
    if (pyl_dict_find(scope, PYL_NAME(__path__)))
        return PyTuple_CheckExact(from_list) && pyl_has_all(scope, from_list) ? module : NULL;
    return pyl_dict_find(scope, PYL_NAME(__getattr__)) ? NULL : module;
}

/* Lends `__package__` if the spec plainly agrees with it, so that a relative import has nothing to warn of. */
PYL_INLINE PyObject *pyl_agreed_package(PyObject *globals) {
    PyObject *package = pyl_dict_find(globals, PYL_NAME(__package__)),
             *spec = pyl_dict_find(globals, PYL_NAME(__spec__));
    if (!package || !pyl_is_ascii(package) || !spec || strcmp(Py_TYPE(spec)->tp_name, "ModuleSpec") != 0 ||
        pyl_lookup(Py_TYPE(spec), PYL_SPECIAL(parent))->read != PYL_ACCESS_PROPERTY)
        return NULL;
    PyObject *name = pyl_peek_attr(spec, PYL_SPECIAL(name));
    PyObject *folders = pyl_peek_attr(spec, PYL_SPECIAL(submodule_search_locations));
    if (!name || !folders || !pyl_is_ascii(name))
        return NULL;
    const char *text = pyl_ascii_text(name), *end = folders == Py_None ? strrchr(text, '.') : text + strlen(text);
    return end && end - text == PyUnicode_GET_LENGTH(package) &&
                   pyl_same_bytes(text, pyl_ascii_text(package), (size_t)(end - text))
               ? package
               : NULL;
}

/* The same for `from .name import ...`, as a new reference. */
PYL_OUTLINE PyObject *pyl_find_loaded_relative(PyObject *globals, PyObject *name, PyObject *from_list, int64_t level) {
    PyObject *package = pyl_is_plain_namespace(globals) && pyl_is_ascii(name) ? pyl_agreed_package(globals) : NULL;
    Py_ssize_t length = package ? PyUnicode_GET_LENGTH(package) : 0, rest = PyUnicode_GET_LENGTH(name);
    for (; level > 1 && length > 0; level--) {
        while (--length > 0 && pyl_ascii_text(package)[length] != '.') {
        }
    }
    if (length == 0 || from_list == Py_None)
        return NULL;
    PyObject *absolute = pyl_new_ascii(length + (rest ? 1 + rest : 0));
    if (!absolute)
        return PyErr_Clear(), (PyObject *)NULL;
    char *next = pyl_copy_text(pyl_ascii_text(absolute), pyl_ascii_text(package), length);
    if (rest)
        pyl_copy_text(pyl_copy_text(next, ".", 1), pyl_ascii_text(name), rest);
    PyObject *module = Py_XNewRef(pyl_find_loaded(absolute, from_list));
    pyl_discard(absolute);
    return module;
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
    int is_plain = !PYL_SINCE_314 && pyl_is_natural(level) && Py_IsInitialized() && PyCFunction_CheckExact(importer) &&
                   ((PyCFunctionObject *)importer)->m_ml == pyl_import_definition;
    PyObject *module = !is_plain ? NULL
                       : pyl_natural(level)
                           ? pyl_find_loaded_relative(frame->f_globals, name, from_list, pyl_natural(level))
                           : Py_XNewRef(pyl_find_loaded(name, from_list));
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
