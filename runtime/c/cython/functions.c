/* What the directives `binding`, `embedsignature` and `iterable_coroutine` make of a function. */

/* A builtin whose `self` is a module prints and pickles as a plain function, so each gets a module of its own. */
typedef struct {
    PyObject *function;
    PyObject *name, *docstring; /* The definition points into these. */
    PyMethodDef definition;
} PylUnbound;

static PyObject *pyl_c_unbound_call(PyObject *holder, PyObject *const *items, Py_ssize_t count, PyObject *names) {
    return PyObject_Vectorcall(((PylUnbound *)PyModule_GetState(holder))->function, items, (size_t)count, names);
}

static int pyl_c_unbound_traverse(PyObject *holder, visitproc visit, void *arg) {
    Py_VISIT(((PylUnbound *)PyModule_GetState(holder))->function);
    return 0;
}

static void pyl_c_unbound_free(void *holder) {
    PylUnbound *state = (PylUnbound *)PyModule_GetState((PyObject *)holder);
    Py_XDECREF(state->function);
    Py_XDECREF(state->name);
    Py_XDECREF(state->docstring);
}

static PyObject *pyl_c_unbind(PyObject *Py_UNUSED(nothing), PyObject *callable) {
    static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT,
                                     .m_name = "pyrolith",
                                     .m_size = sizeof(PylUnbound),
                                     .m_traverse = pyl_c_unbound_traverse,
                                     .m_free = pyl_c_unbound_free};
    PyFunctionObject *function = (PyFunctionObject *)callable;
    PyObject *holder = PyModule_Create(&definition), *builtin = NULL;
    if (!holder)
        return NULL;
    PylUnbound *state = (PylUnbound *)PyModule_GetState(holder);
    *state = (PylUnbound){Py_NewRef(callable), Py_NewRef(function->func_name), Py_NewRef(function->func_doc), {0}};
    state->definition = (PyMethodDef){PyUnicode_AsUTF8(state->name), PYL_METHOD(pyl_c_unbound_call),
                                      METH_FASTCALL | METH_KEYWORDS, NULL};
    if (state->definition.ml_name &&
        (state->docstring == Py_None || (state->definition.ml_doc = PyUnicode_AsUTF8(state->docstring))))
        builtin = PyCFunction_NewEx(&state->definition, holder, function->func_module);
    Py_DECREF(holder);
    return builtin;
}

static PyObject *pyl_c_make_iterable(PyObject *Py_UNUSED(nothing), PyObject *function) {
    ((PyCodeObject *)PyFunction_GET_CODE(function))->co_flags |= CO_ITERABLE_COROUTINE;
    return Py_NewRef(function);
}

/* A builtin takes its signature from the start of its docstring. A function must be given the two apart. */
static PyObject *pyl_c_part_signature(PyObject *Py_UNUSED(nothing), PyObject *function) {
    PyObject *whole = ((PyFunctionObject *)function)->func_doc;
    const char *text = PyUnicode_Check(whole) ? PyUnicode_AsUTF8(whole) : "", *mark = ")\n--\n\n";
    const char *start = text ? strchr(text, '(') : NULL, *end = start ? strstr(start, mark) : NULL;
    if (!end)
        return text ? Py_NewRef(function) : NULL;
    const char *rest = end + strlen(mark);
    PyObject *parts = Py_BuildValue("s#z", start, (Py_ssize_t)(end + 1 - start), *rest ? rest : NULL);
    int fails = !parts || PyObject_SetAttrString(function, "__text_signature__", PyTuple_GET_ITEM(parts, 0)) < 0 ||
                PyObject_SetAttrString(function, "__doc__", PyTuple_GET_ITEM(parts, 1)) < 0;
    Py_XDECREF(parts);
    return fails ? NULL : Py_NewRef(function);
}

PYL_API PyObject *pyl_c_decorator(int kind) {
    static PyMethodDef unbind = {"unbind", pyl_c_unbind, METH_O, NULL};
    static PyMethodDef iterable = {"make_iterable", pyl_c_make_iterable, METH_O, NULL};
    static PyMethodDef part = {"part_signature", pyl_c_part_signature, METH_O, NULL};
    return PyCFunction_New(kind == 'u' ? &unbind : kind == 'i' ? &iterable : &part, NULL);
}

PYL_API PyObject *pyl_c_name_wrapper(PyObject *callable, PyObject *docstring) {
    PyFunctionObject *function = (PyFunctionObject *)callable;
    PyObject *name = PyUnicode_InternFromString("wrap");
    if (!name)
        return NULL;
    Py_SETREF(function->func_name, name);
    Py_SETREF(function->func_doc, Py_NewRef(docstring));
    return Py_NewRef(callable);
}
