/* Calls of builtin functions and methods, which may have a shortcut. */

#define PYL_SHORTCUT_PLACES 4096
#define PYL_MOST_SHORTCUTS 128

/* The first is no shortcut. A hash of a builtin's definition leads to the number of the one that may be its own. */
static struct PylShortcutEntry {
    const PyMethodDef *method;
    PylShortcut run;
} pyl_shortcuts[PYL_MOST_SHORTCUTS];
static uint8_t pyl_shortcut_numbers[PYL_SHORTCUT_PLACES];

PYL_INLINE uint8_t *pyl_shortcut_number(const PyMethodDef *method) {
    return &pyl_shortcut_numbers[(uintptr_t)method / sizeof *method % PYL_SHORTCUT_PLACES];
}

/* `re.Match`, once one has been seen. */
static PyTypeObject *pyl_match_type;
static void pyl_look_for_match(PyObject *pattern, PyObject *result);

/* For a method that takes a tuple, or the class that defines it, as those of `re` do. It borrows everything. */
PYL_OUTLINE PyObject *pyl_call_rarer_native(PyObject *callable, PyObject **arguments, Py_ssize_t count,
                                            PyMethodDef *method, PyObject *self) {
    void (*native)(void) = (void (*)(void))method->ml_meth;
    if (method->ml_flags & METH_METHOD) {
        PyTypeObject *owner =
            PyCMethod_CheckExact(callable) ? ((PyCMethodObject *)callable)->mm_class : PyDescr_TYPE(callable);
        PyObject *result = ((PyCMethod)native)(self, owner, arguments, count, NULL);
        if (result && !pyl_match_type)
            pyl_look_for_match(self, result);
        return result;
    }
    PyObject *tuple = pyl_tuple_of(arguments, count);
    if (!tuple)
        return NULL;
    PyObject *result = method->ml_flags & METH_KEYWORDS ? ((PyCFunctionWithKeywords)native)(self, tuple, NULL)
                                                        : method->ml_meth(self, tuple);
    pyl_discard(tuple);
    return result;
}

/* For a builtin function, where `skipped` is 0, or a method descriptor, whose receiver is the first item. */
PYL_INLINE PyObject *pyl_call_native(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                     PyObject *names, PyMethodDef *method, PyObject *self, int skipped) {
    void (*native)(void) = (void (*)(void))method->ml_meth;
    int flags = method->ml_flags & ~(METH_COEXIST | METH_CLASS);
    Py_ssize_t given = count - skipped;
    struct PylShortcutEntry *shortcut = &pyl_shortcuts[*pyl_shortcut_number(method)];
    PyObject *result;
    if (!names && shortcut->method == method &&
        (result = shortcut->run(thread, self, items + skipped, given)) != PYL_DECLINED)
        return pyl_finish_call(thread, callable, items, count, result);
    if (flags == METH_O && given == 1 && !names)
        result = method->ml_meth(self, items[skipped]);
    else if (flags == METH_FASTCALL && !names)
        result = ((_PyCFunctionFast)native)(self, items + skipped, given);
    else if (flags == METH_NOARGS && given == 0)
        result = method->ml_meth(self, NULL);
    else if (flags == (METH_FASTCALL | METH_KEYWORDS))
        result = ((_PyCFunctionFastWithKeywords)native)(self, items + skipped, given - pyl_keyword_count(names), names);
    else if (!names && flags & (skipped ? METH_VARARGS | METH_METHOD : METH_METHOD))
        result = pyl_call_rarer_native(callable, items + skipped, given, method, self);
    else
        return pyl_call_generic(thread, callable, items, count, names, 0);
    return pyl_finish_call(thread, callable, items, count, result);
}

PYL_OUTLINE PyObject *pyl_call_builtin(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                       PyObject *names) {
    PyCFunctionObject *builtin = (PyCFunctionObject *)callable;
    return pyl_call_native(thread, callable, items, count, names, builtin->m_ml, builtin->m_self, 0);
}

PYL_OUTLINE PyObject *pyl_call_descriptor(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                          PyObject *names) {
    if (count == pyl_keyword_count(names) || !PyObject_TypeCheck(items[0], PyDescr_TYPE(callable)))
        return pyl_call_generic(thread, callable, items, count, names, 0);
    PyMethodDef *method = ((PyMethodDescrObject *)callable)->d_method;
    return pyl_call_native(thread, callable, items, count, names, method, items[0], 1);
}

/* The same two for so many items and no keywords, which need no loop and few registers. */
#define PYL_NATIVE_CALLERS(count)                                                                                      \
    PYL_OUTLINE PyObject *pyl_call_builtin_##count(PyThreadState *thread, PyObject *callable, PyObject **items) {      \
        PyCFunctionObject *builtin = (PyCFunctionObject *)callable;                                                    \
        return pyl_call_native(thread, callable, items, count, NULL, builtin->m_ml, builtin->m_self, 0);               \
    }                                                                                                                  \
    PYL_OUTLINE PyObject *pyl_call_descriptor_##count(PyThreadState *thread, PyObject *callable, PyObject **items) {   \
        PyMethodDef *method = ((PyMethodDescrObject *)callable)->d_method;                                             \
        return pyl_call_native(thread, callable, items, count, NULL, method, items[0], 1);                             \
    }

PYL_NATIVE_CALLERS(1)
PYL_NATIVE_CALLERS(2)
PYL_NATIVE_CALLERS(3)
