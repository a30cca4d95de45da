/* The state that compiled modules share. */

#define PYL_STATE_NAME "pyrolith.runtime." PYL_RUNTIME_ID "." PY_VERSION

/* Gives the methods the docstrings, and so the signatures, of the interpreter's own. */
PYL_COLD void pyl_borrow_docstrings(PyMethodDef *methods, const PyTypeObject *model) {
    for (PyMethodDef *method = methods; method->ml_name; method++) {
        for (const PyMethodDef *original = model->tp_methods; original->ml_name; original++) {
            if (strcmp(method->ml_name, original->ml_name) == 0)
                method->ml_doc = original->ml_doc;
        }
    }
}

PYL_COLD int pyl_ready_types(void) {
    pyl_borrow_docstrings(pyl_generator_methods, &PyGen_Type);
    pyl_borrow_docstrings(pyl_coroutine_methods, &PyCoro_Type);
    pyl_borrow_docstrings(pyl_async_generator_methods, &PyAsyncGen_Type);
    PyTypeObject *types[] = {
        pyl.entry_type = &pyl_entry_type,
        pyl.generator_type = &pyl_generator_type,
        pyl.coroutine_type = &pyl_coroutine_type,
        pyl.async_generator_type = &pyl_async_generator_type,
        pyl.coroutine_wrapper_type = &pyl_coroutine_wrapper_type,
        pyl.async_step_type = &pyl_async_step_type,
        pyl.async_throw_type = &pyl_async_throw_type,
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (PyType_Ready(types[i]) < 0)
            return -1;
    }
    /* Set this late, these slots get no special methods. */
    pyl_coroutine_type.tp_iter = pyl_coroutine_iter;
    pyl_generator_as_async.am_await = pyl_generator_await;
    return 0;
}

PYL_COLD int pyl_make_strings(void) {
#define PYL_NAME_TEXT(name) #name "\0"
    const char *text = PYL_NAMES(PYL_NAME_TEXT);
    for (int i = 0; i < PYL_NAME_COUNT; i++, text += strlen(text) + 1) {
        if (!(pyl.names[i] = PyUnicode_InternFromString(text)))
            return -1;
    }
    return (pyl.empty_string = PyUnicode_New(0, 0)) && (pyl.empty_tuple = PyTuple_New(0)) ? 0 : -1;
}

/* Takes the slot functions that CPython does not export from objects that have them. */
PYL_COLD int pyl_sample_slots(void) {
    PyObject *scope = Py_BuildValue("{sOsO}", "__getattr__", Py_None, "__new__", Py_None);
    PyObject *code = scope ? (PyObject *)PyCode_NewEmpty("", "", 0) : NULL;
    PyObject *function = code ? PyFunction_New(code, scope) : NULL;
    PyObject *cls = function ? PyObject_CallFunction((PyObject *)&PyType_Type, "s()O", "", scope) : NULL;
    int status = cls ? 0 : -1;
    if (cls) {
        pyl.interpreted_vectorcall = ((PyFunctionObject *)function)->vectorcall;
        PyDict_Clear(scope);
        pyl.empty_table = ((PyDictObject *)scope)->ma_keys;
        pyl.class_new = ((PyTypeObject *)cls)->tp_new;
        pyl.class_dealloc = ((PyTypeObject *)cls)->tp_dealloc;
        pyl.class_traverse = ((PyTypeObject *)cls)->tp_traverse;
        /* What was tracked last links to the head of that list. */
        PyObject_GC_UnTrack(function);
        PyObject_GC_Track(function);
        pyl.youngest_generation = (PyGC_Head *)((PyGC_Head *)function - 1)->_gc_next;
        pyl.getattr_hook = ((PyTypeObject *)cls)->tp_getattro;
        /* Otherwise `object.__subclasses__()` would show it until the next collection. */
        PyType_Type.tp_clear(cls);
    }
    Py_XDECREF(cls);
    Py_XDECREF(function);
    Py_XDECREF(code);
    Py_XDECREF(scope);
    return status;
}

/* Fills `pyl`, and leaves it where later modules find it. It is never freed. */
PYL_COLD int pyl_share_runtime(PyObject *registry) {
    static PylShared shared;
    if (pyl_ready_types() < 0 || pyl_make_strings() < 0 || pyl_sample_slots() < 0)
        return -1;
    if ((errno = pthread_key_create(&shared.stack_key, pyl_thread_stack_free)) ||
        (errno = pthread_key_create(&shared.member_key, NULL)) ||
        (errno = pthread_key_create(&shared.team_settings_key, NULL))) {
        PyErr_SetFromErrno(PyExc_OSError);
        return -1;
    }
#if PYL_SINCE_312
    if ((shared.watcher = PyDict_AddWatcher(pyl_dict_changes)) < 0)
        PyErr_Clear();
#endif
    pyl.compiled_vectorcall = pyl_function_vectorcall;
    pyl.compare_ints = PyLong_Type.tp_richcompare;
    pyl.compare_texts = PyUnicode_Type.tp_richcompare;
    pyl.compare_objects = PyBaseObject_Type.tp_richcompare;
    pyl.hash_int = PyLong_Type.tp_hash;
    pyl.hash_address = PyBaseObject_Type.tp_hash;
    pyl.generator_finalize = pyl_generator_finalize;
#if !PYL_SINCE_313
    pyl_wrap_frame_clear();
#endif
    PyObject *capsule = PyCapsule_New(&pyl, PYL_STATE_NAME, NULL);
    int status = capsule ? PyDict_SetItemString(registry, PYL_STATE_NAME, capsule) : -1;
    Py_XDECREF(capsule);
    pyl.shared = status < 0 ? NULL : &shared;
    return status;
}

PYL_COLD int pyl_refuse_interpreter(const char *module_name) {
    PyErr_Format(PyExc_ImportError, "the compiled module '%s' cannot be imported in a second interpreter", module_name);
    return -1;
}

PYL_COLD int pyl_refuse_layout(const char *module_name) {
    PyErr_Clear();
    PyErr_Format(PyExc_ImportError,
                 "'%s' was compiled for Python " PY_VERSION ", whose internals differ from this one's; rebuild it",
                 module_name);
    return -1;
}

/* Whether it may have an allocator or a GIL of its own, while the runtime's state belongs to the process. */
PYL_COLD int pyl_is_isolated(PyInterpreterState *interpreter) {
#if PYL_SINCE_312
    return interpreter != PyInterpreterState_Main() &&
           (!pyl_interpreter_fields_hold(interpreter) || !(interpreter->feature_flags & Py_RTFLAGS_USE_MAIN_OBMALLOC) ||
            interpreter->ceval.own_gil);
#else
    return interpreter == NULL;
#endif
}

PYL_COLD int pyl_start_runtime(PyInterpreterState *interpreter, const char *module_name) {
    if (pyl_is_isolated(interpreter))
        return pyl_refuse_interpreter(module_name);
    PyObject *registry = PyInterpreterState_GetDict(interpreter);
    if (!registry) {
        PyErr_NoMemory();
        return -1;
    }
    PyObject *capsule = PyDict_GetItemString(registry, PYL_STATE_NAME);
    const PylRuntime *runtime = capsule ? (const PylRuntime *)PyCapsule_GetPointer(capsule, PYL_STATE_NAME) : NULL;
    /* The version tags of types repeat in another interpreter, so caches would hit wrongly. */
    if (pyl.shared)
        return runtime && runtime->shared == pyl.shared ? 0 : pyl_refuse_interpreter(module_name);
    pyl_zero = (PyLongObject *)PyLong_FromLong(0);
    /* A runtime that was built against the same headers has checked them already. */
    if (!runtime && !pyl_layouts_hold(pyl_current_thread()))
        return pyl_refuse_layout(module_name);
    if (runtime)
        pyl = *runtime;
    else if (pyl_share_runtime(registry) < 0)
        return -1;
    for (int i = 0; i < 128; i++)
        pyl_characters[i] = PyUnicode_FromOrdinal(i); /* These are static objects, so it cannot fail. */
    pyl_stack = &pyl.shared->stack;
    pyl_gil_holder = pyl_find_gil_holder(pyl_attached_thread());
    pyl_compiled_vectorcall = pyl.compiled_vectorcall;
    for (int i = 0; i < PYL_NAME_COUNT; i++)
        pyl_attribute_start(&pyl_specials[i], pyl.names[i]);
    pyl_add_shortcuts();
    return 0;
}

/* Makes the runtime ready for a module that is being imported. */
PYL_COLD int pyl_start(PylModule *module) {
    PyInterpreterState *interpreter = PyInterpreterState_Get();
    /* Cython source takes the GIL through PyGILState_Ensure, which on 3.11 knows only the main interpreter. */
    if (!PYL_SINCE_312 && module->inputs[PYL_INPUT_IS_CYTHON] && interpreter != PyInterpreterState_Main())
        return pyl_refuse_interpreter(module->definition.m_name);
    if (pyl_start_runtime(interpreter, module->definition.m_name) < 0)
        return -1;
    if (!module->inputs[PYL_INPUT_IS_TRACED])
        return 0;
    pyl_prepare_events();
    return pyl_monitoring_layout_holds(interpreter) ? 0 : pyl_refuse_layout(module->definition.m_name);
}
