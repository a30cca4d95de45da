/* Function objects, and how the interpreter calls a compiled one. */

PYL_OUTLINE PyObject *pyl_vectorcall_binding(PyObject *function, PyObject *const *items, size_t flagged_count,
                                             PyObject *names) {
    PylEntry *entry = pyl_direct_entry(function);
    if (PYL_LIKELY(entry)) {
        Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
        PyObject *bound[entry->parameter_count + 1];
        int outcome = pyl_bind(function, entry->code, items, count, names, bound);
        if (!outcome && entry->module->refuse_call)
            outcome = entry->module->refuse_call(function, count, names);
        if (outcome < 0)
            return NULL;
        if (outcome)
            return pyl_enter(pyl_current_thread(), Py_NewRef(function), bound, entry->body);
    }
    return pyl.interpreted_vectorcall(function, items, flagged_count, names);
}

/* A frameless body that takes defaults and interned keywords needs no references to them. */
PYL_OUTLINE PyObject *pyl_vectorcall_borrower(PyObject *function, PyObject *const *items, size_t flagged_count,
                                              PyObject *names, PylEntry *entry) {
    PyObject *bound[16], *defaults = ((PyFunctionObject *)function)->func_defaults;
    PyObject **parameters = ((PyTupleObject *)entry->code->co_localsplusnames)->ob_item;
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count), total = entry->plain_count, i = 0;
    Py_ssize_t first_default = total - (defaults ? Py_SIZE(defaults) : 0), unused = names ? Py_SIZE(names) : 0;
    if (count > total || total > 16 || (names && count < entry->code->co_posonlyargcount) || !pyl_has_stack())
        return pyl_vectorcall_binding(function, items, flagged_count, names);
    for (; i < count; i++) {
        bound[i] = items[i];
        __asm__("" : "+r"(i)); /* Too few words to be worth a call of memcpy. */
    }
    for (; i < total; i++) {
        Py_ssize_t at = unused ? Py_SIZE(names) : 0;
        while (at && PyTuple_GET_ITEM(names, at - 1) != parameters[i])
            at--;
        if (!at && i < first_default)
            break;
        unused -= at != 0;
        bound[i] = at ? items[count + at - 1] : PyTuple_GET_ITEM(defaults, i - first_default);
    }
    if (i < total || unused)
        return pyl_vectorcall_binding(function, items, flagged_count, names);
    Py_XINCREF(defaults);
    PyObject *result = pyl_call_borrower(pyl_current_thread(), function, bound, entry);
    Py_XDECREF(defaults);
    return result;
}

/* How the interpreter and C code call a compiled function. */
static PyObject *pyl_function_vectorcall(PyObject *function, PyObject *const *items, size_t flagged_count,
                                         PyObject *names) {
    PyObject *copies[8];
    PylEntry *entry = pyl_direct_entry(function);
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (!entry || names || count != entry->plain_count || (size_t)count > Py_ARRAY_LENGTH(copies))
        return entry && entry->borrower ? pyl_vectorcall_borrower(function, items, flagged_count, names, entry)
                                        : pyl_vectorcall_binding(function, items, flagged_count, names);
    if (entry->borrower && pyl_has_stack())
        return pyl_call_borrower(pyl_current_thread(), function, (PyObject **)items, entry);
    for (Py_ssize_t i = 0; i < count; i++)
        copies[i] = Py_NewRef(items[i]);
    return pyl_enter(pyl_current_thread(), Py_NewRef(function), copies, entry->body);
}

/* PyFunction_New, for the usual case in which the function's builtins are those of the frame that defines it. */
PYL_INLINE PyFunctionObject *pyl_function_new(PyCodeObject *code, PylFrame *frame) {
    static uint32_t builtins_hint, name_hint;
    PyObject *globals = frame->f_globals;
    PyObject *builtins = DK_IS_UNICODE(((PyDictObject *)globals)->ma_keys)
                             ? pyl_hinted_find((PyDictObject *)globals, PYL_NAME(__builtins__), &builtins_hint)
                             : NULL;
    if (builtins != frame->f_builtins &&
        !(builtins && PyModule_CheckExact(builtins) && ((PyModuleObject *)builtins)->md_dict == frame->f_builtins))
        return (PyFunctionObject *)PyFunction_New((PyObject *)code, globals);
    PyObject *module = Py_XNewRef(pyl_hinted_find((PyDictObject *)globals, PYL_NAME(__name__), &name_hint));
    PyObject *reused = pyl_reuse(&PyFunction_Type, sizeof(PyGC_Head), sizeof(PyFunctionObject));
    PyFunctionObject *function =
        reused ? (PyFunctionObject *)reused : PyObject_GC_New(PyFunctionObject, &PyFunction_Type);
    if (!function) {
        Py_XDECREF(module);
        return NULL;
    }
    /* In two parts, since compilers clear more than this at once with a slow instruction. */
    const size_t half = sizeof *function / 2;
    memset((char *)function + sizeof(PyObject), 0, half - sizeof(PyObject));
    __asm__("" : : "r"(function) : "memory");
    memset((char *)function + half, 0, sizeof *function - half);
    function->func_globals = Py_NewRef(globals);
    function->func_builtins = Py_NewRef(frame->f_builtins);
    function->func_name = Py_NewRef(code->co_name);
    function->func_qualname = Py_NewRef(code->co_qualname);
    function->func_code = Py_NewRef(code);
    function->func_doc = Py_NewRef(PyTuple_GET_ITEM(code->co_consts, 0));
    function->func_module = module;
    if (!reused)
        PyObject_GC_Track(function);
    return function;
}

PYL_INLINE PyObject *pyl_unless_none(PyObject *object) {
    if (object != Py_None)
        return object;
    Py_DECREF(object);
    return NULL;
}

PYL_API PyObject *pyl_make_function(PylModule *module, PylFrame *frame, int code, PyObject *defaults,
                                    PyObject *keyword_defaults, PyObject *annotations, PyObject *closure) {
    PyObject *stub = pyl_stub(module, code);
    PyFunctionObject *function = stub ? pyl_function_new((PyCodeObject *)stub, frame) : NULL;
    if (!function) {
        PyObject *parts[] = {defaults, keyword_defaults, annotations, closure};
        pyl_release_all(parts, 4);
        return NULL;
    }
    function->vectorcall = pyl_compiled_vectorcall;
    function->func_defaults = pyl_unless_none(defaults);
    function->func_kwdefaults = pyl_unless_none(keyword_defaults);
    function->func_closure = pyl_unless_none(closure);
#if PYL_SINCE_314
    /* The C of Cython source has a dict for every version. */
    *(PyDict_CheckExact(annotations) ? &function->func_annotations : &function->func_annotate) =
        pyl_unless_none(annotations);
#else
    function->func_annotations = pyl_unless_none(annotations);
#endif
#if PYL_SINCE_314 && !PYL_SINCE_315
    /* From 3.15 the code object has this name already. */
    if (function->func_annotate) {
        PyObject *name = PyUnicode_FromFormat("%U.__annotate__", function->func_qualname);
        if (name)
            Py_SETREF(((PyFunctionObject *)function->func_annotate)->func_qualname, name);
        else
            Py_CLEAR(function);
    }
#endif
    return (PyObject *)function;
}
