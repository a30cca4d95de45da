/* Local variables, cells, and the namespaces of class and module bodies. */

#define PYL_UNDEFINED_NAME "name '%.200s' is not defined"

PYL_COLD void pyl_raise_name_error(PyObject *type, const char *format, PyObject *name) {
    const char *text = PyUnicode_AsUTF8(name);
    if (!text)
        return;
    PyErr_Format(type, format, text);
    if (type != PyExc_NameError)
        return;
    /* The traceback's suggestions need the name. */
    PyThreadState *thread = pyl_current_thread();
    PyObject *exception = pyl_take_exception(thread);
    if (PyErr_GivenExceptionMatches(exception, PyExc_NameError))
        Py_XSETREF(((PyNameErrorObject *)exception)->name, Py_NewRef(name));
    pyl_put_exception(thread, exception);
}

PYL_INLINE PyObject *pyl_variable_name(PylFrame *frame, int variable) {
    return PyTuple_GET_ITEM(pyl_code_of(frame)->co_localsplusnames, variable);
}

/* Cython source may get here without the GIL. Asking for it in vain would hang a second interpreter of Python 3.11. */
PYL_API void pyl_raise_unbound(PylFrame *frame, int variable) {
    PyCodeObject *code = pyl_code_of(frame);
    int is_cython = pyl_any_entry(code)->module->inputs[PYL_INPUT_IS_CYTHON];
    PyGILState_STATE state = is_cython ? PyGILState_Ensure() : PyGILState_LOCKED;
    PyObject *name = pyl_variable_name(frame, variable);
    if (variable < code->co_nlocalsplus - code->co_nfreevars)
        pyl_raise_name_error(PyExc_UnboundLocalError,
                             "cannot access local variable '%s' where it is not associated with a value", name);
    else if (is_cython && name == PYL_NAME(__class__)) /* There a bare `super()` is given this as its argument. */
        PyErr_SetString(PyExc_RuntimeError, "super(): empty __class__ cell");
    else
        pyl_raise_name_error(
            PyExc_NameError,
            "cannot access free variable '%s' where it is not associated with a value in enclosing scope", name);
    if (is_cython)
        PyGILState_Release(state);
}

PYL_INLINE int pyl_release_bound(PylFrame *frame, int variable, PyObject *value) {
    if (!value) {
        pyl_raise_unbound(frame, variable);
        return -1;
    }
    Py_DECREF(value);
    return 0;
}

PYL_API int pyl_local_delete(PylFrame *frame, int variable) {
    return pyl_release_bound(frame, variable, pyl_take(frame->localsplus + variable));
}

PYL_API void pyl_local_clear(PylFrame *frame, int variable) {
    Py_XDECREF(pyl_take(frame->localsplus + variable));
}

PYL_API void pyl_local_stash(PylFrame *frame, int variable, PylSlot *slot) {
    slot->object = pyl_take(frame->localsplus + variable);
}

/* Steals `value`, which may be NULL. */
PYL_INLINE void pyl_local_replace(PylFrame *frame, int variable, PyObject *value) {
    PylReference *place = frame->localsplus + variable;
    PyObject *old = pyl_take(place);
    if (value)
        *place = pyl_hold(value);
    if (old)
        pyl_discard(old);
}

PYL_API void pyl_local_unstash(PylFrame *frame, int variable, PylSlot *slot) {
    PyObject *value = slot->object;
    slot->object = NULL;
    pyl_local_replace(frame, variable, value);
}

PYL_API PyObject *pyl_cell_new(void) {
    return PyCell_New(NULL);
}

PYL_INLINE PyObject *pyl_local_peek(PylFrame *frame, int variable) {
    PylReference *place = frame->localsplus + variable;
    return pyl_peek(*place);
}

PYL_API int pyl_cell_delete(PylFrame *frame, int variable) {
    PyCellObject *cell = (PyCellObject *)pyl_local_peek(frame, variable);
    PyObject *value = cell->ob_ref;
    cell->ob_ref = NULL;
    return pyl_release_bound(frame, variable, value);
}

/* 1 with a new reference in `*value`, 0 if the key is missing, or -1. `name` is an exact str. */
PYL_OUTLINE int pyl_mapping_find(PyObject *mapping, PyObject *name, PyObject **value) {
    if (PyDict_CheckExact(mapping)) {
        *value = Py_XNewRef(PyDict_GetItemWithError(mapping, name));
        return *value ? 1 : PyErr_Occurred() ? -1 : 0;
    }
    *value = PyObject_GetItem(mapping, name);
    return *value ? 1 : pyl_swallow(PyExc_KeyError) - 1;
}

PYL_OUTLINE PyObject *pyl_builtin_get(PylFrame *frame, PyObject *name) {
    PyObject *value;
    if (pyl_mapping_find(frame->f_builtins, name, &value) == 0)
        pyl_raise_name_error(PyExc_NameError, PYL_UNDEFINED_NAME, name);
    return pyl_loaded(value, name, frame->f_builtins);
}

/* Lends the frame's namespace. */
PYL_INLINE PyObject *pyl_frame_namespace(PylFrame *frame) {
    if (!frame->f_locals)
        PyErr_SetString(PyExc_SystemError, "no locals found");
    return frame->f_locals;
}

PYL_API PyObject *pyl_namespace(PylFrame *frame) {
    return Py_XNewRef(pyl_frame_namespace(frame));
}

PYL_API PyObject *pyl_name_get(PylFrame *frame, PyObject *mapping, PyObject *name) {
    PyObject *value;
    if (pyl_mapping_find(mapping, name, &value) != 0)
        return pyl_loaded(value, name, mapping);
    /* Only an annotation scope, which has no namespace of its own, asks a subclass of dict for a global. */
    if (PYL_SINCE_313 && !frame->f_locals && !PyDict_CheckExact(frame->f_globals))
        return pyl_mapping_find(frame->f_globals, name, &value) != 0 ? pyl_loaded(value, name, frame->f_globals)
                                                                     : pyl_builtin_get(frame, name);
    if ((value = PyDict_GetItemWithError(frame->f_globals, name)) || PyErr_Occurred())
        return pyl_loaded(Py_XNewRef(value), name, frame->f_globals);
    return pyl_builtin_get(frame, name);
}

PYL_API PyObject *pyl_name_or_cell_get(PylFrame *frame, PyObject *mapping, int variable) {
    PyObject *value;
    if (pyl_mapping_find(mapping, pyl_variable_name(frame, variable), &value) != 0)
        return value;
    if (!(value = PyCell_GET(pyl_local_peek(frame, variable))))
        pyl_raise_unbound(frame, variable);
    return Py_XNewRef(value);
}

PYL_API int pyl_name_set(PylFrame *frame, PyObject *name, PyObject *value) {
    PyObject *mapping = pyl_frame_namespace(frame);
    return mapping ? PyObject_SetItem(mapping, name, value) : -1;
}

PYL_API int pyl_name_delete(PylFrame *frame, PyObject *name) {
    PyObject *mapping = pyl_frame_namespace(frame);
    if (mapping && PyObject_DelItem(mapping, name) == 0)
        return 0;
    if (mapping) {
        PyErr_Clear();
        pyl_raise_name_error(PyExc_NameError, PYL_UNDEFINED_NAME, name);
    }
    return -1;
}

PYL_API int pyl_set_up_annotations(PylFrame *frame) {
    PyObject *mapping = pyl_frame_namespace(frame), *annotations;
    int status = mapping ? pyl_mapping_find(mapping, PYL_NAME(__annotations__), &annotations) : -1;
    if (status < 0 || (status == 0 && !(annotations = PyDict_New())))
        return -1;
    status = status ? 0 : PyObject_SetItem(mapping, PYL_NAME(__annotations__), annotations);
    Py_DECREF(annotations);
    return status;
}

PYL_API PyObject *pyl_build_class(PylFrame *frame) {
    PyObject *builder;
    if (pyl_mapping_find(frame->f_builtins, PYL_NAME(__build_class__), &builder) == 0)
        PyErr_SetString(PyExc_NameError, "__build_class__ not found");
    return builder;
}

PYL_API int pyl_is_debug(void) {
    static int is_debug = -1;
    return is_debug < 0 ? is_debug = _Py_GetConfig()->optimization_level == 0 : is_debug;
}
