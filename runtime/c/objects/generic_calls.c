/* How every call ends, and the call of anything by CPython's own protocols. */

PYL_INLINE Py_ssize_t pyl_keyword_count(PyObject *names) {
    return names ? PyTuple_GET_SIZE(names) : 0;
}

PYL_COLD PyObject *pyl_poll_after_call(PyThreadState *thread, PyObject *result) {
    if (result && pyl_poll(thread) < 0)
        Py_CLEAR(result);
    return result;
}

PYL_INLINE PyObject *pyl_finish_call(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                     PyObject *result) {
    pyl_discard(callable);
    for (Py_ssize_t i = 0; i < count; i++)
        pyl_discard(items[i]);
    return PYL_UNLIKELY(pyl_is_poll_due(thread)) ? pyl_poll_after_call(thread, result) : result;
}

/* Steals the callable. A method of the interpreter's generators, as in `type(g).send(g, None)`, refuses a compiled one,
 * and so gives way to its namesake. */
PYL_COLD PyObject *pyl_method_for_resumable(PyObject *callable, PyObject *resumable) {
    int is_method = Py_IS_TYPE(callable, &PyMethodDescr_Type) || Py_IS_TYPE(callable, &PyWrapperDescr_Type);
    PyObject *own = is_method && PyDescr_TYPE(callable) == pyl_builtin_type_of(resumable)
                        ? _PyType_Lookup(Py_TYPE(resumable), PyDescr_NAME(callable))
                        : NULL;
    if (own)
        Py_SETREF(callable, Py_NewRef(own));
    return callable;
}

/* For what takes its arguments only as a tuple, which then comes from the pool. A slot wrapper is not even asked, since
 * it would make a second. It borrows everything. */
PYL_INLINE PyObject *pyl_call_by_tuple(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count) {
    PyWrapperDescrObject *slot = (PyWrapperDescrObject *)callable;
    int is_slot =
        Py_IS_TYPE(callable, &PyWrapperDescr_Type) && count && PyObject_TypeCheck(items[0], PyDescr_TYPE(slot));
    PyObject *tuple = pyl_tuple_of(items + is_slot, count - is_slot), *result = NULL;
    if (tuple && Py_EnterRecursiveCall(" while calling a Python object") == 0) {
        void (*wrapper)(void) = is_slot ? (void (*)(void))slot->d_base->wrapper : NULL;
        result = !is_slot ? Py_TYPE(callable)->tp_call(callable, tuple, NULL)
                 : slot->d_base->flags & PyWrapperFlag_KEYWORDS
                     ? ((wrapperfunc_kwds)wrapper)(items[0], tuple, slot->d_wrapped, NULL)
                     : ((wrapperfunc)wrapper)(items[0], tuple, slot->d_wrapped);
        Py_LeaveRecursiveCall();
    }
    pyl_discard_unless_null(tuple);
    return !result != PYL_IS_RAISING(thread) ? _Py_CheckFunctionResult(thread, callable, result, NULL) : result;
}

PYL_OUTLINE PyObject *pyl_get_named(PyObject *object, PyObject *name, PyObject *fallback);

/* `spare` is PY_VECTORCALL_ARGUMENTS_OFFSET if `items[-1]` may be overwritten, and else 0. */
PYL_OUTLINE PyObject *pyl_call_generic(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                       PyObject *names, size_t spare) {
    size_t positional_count = (size_t)(count - pyl_keyword_count(names));
    if (PYL_UNLIKELY(positional_count && pyl_is_resumable(items[0])))
        callable = pyl_method_for_resumable(callable, items[0]);
    PyTypeObject *type = Py_TYPE(callable);
    if (PYL_SINCE_312 && type == &PyWrapperDescr_Type && count == 2 && !names &&
        PyDescr_TYPE(callable) == &PyBaseObject_Type && PyDescr_NAME(callable) == PYL_NAME(__getattribute__) &&
        Py_TYPE(items[0])->tp_getattro == PyObject_GenericGetAttr) {
        PyObject *value = pyl_get_named(items[0], items[1], NULL);
        if (value != PYL_DECLINED)
            return pyl_finish_call(thread, callable, items, count, value);
    }
    int takes_tuple = PYL_RECYCLES && !names && type->tp_call &&
                      (!(type->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL) ||
                       !*(vectorcallfunc *)((char *)callable + type->tp_vectorcall_offset));
    PyObject *result = takes_tuple ? pyl_call_by_tuple(thread, callable, items, count)
                                   : PyObject_Vectorcall(callable, items, positional_count | spare, names);
    return pyl_finish_call(thread, callable, items, count, result);
}
