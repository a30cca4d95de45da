/* How C code calls the methods of an extension type. */

/* Calls a method that was found on the type of the first argument. */
PYL_INLINE PyObject *pyl_c_call_special(PyObject *method, PyObject **arguments, size_t count) {
    if (PYL_LIKELY(PyFunction_Check(method)))
        return ((PyFunctionObject *)method)->vectorcall(method, arguments, count, NULL);
    descrgetfunc bind = Py_TYPE(method)->tp_descr_get;
    int takes_self = Py_TYPE(method)->tp_flags & Py_TPFLAGS_METHOD_DESCRIPTOR ? 1 : 0;
    PyObject *callable =
        bind && !takes_self ? bind(method, arguments[0], (PyObject *)Py_TYPE(arguments[0])) : Py_NewRef(method);
    PyObject *result =
        callable ? PyObject_Vectorcall(callable, arguments + !takes_self, count - (size_t)!takes_self, NULL) : NULL;
    Py_XDECREF(callable);
    return result;
}

/* The caller keeps the function alive. It may be NULL. */
PYL_COLD PylMethod pyl_c_method_of(PyObject *function) {
    PylEntry *entry = function && PyFunction_Check(function) ? pyl_direct_entry(function) : NULL;
    return entry && entry->borrower ? (PylMethod){function, entry->borrower, entry->plain_count}
                                    : (PylMethod){function, NULL, -1};
}

PYL_OUTLINE PyObject *pyl_c_run_slowly(const PylMethod *method, PyObject **arguments, Py_ssize_t count) {
    return pyl_c_call_special(method->function, arguments, (size_t)count);
}

PYL_INLINE PyObject *pyl_c_run(const PylMethod *method, PyObject **arguments, Py_ssize_t count) {
    if (PYL_UNLIKELY(method->count != count || !pyl_has_stack()))
        return pyl_c_run_slowly(method, arguments, count);
    PyThreadState *thread = pyl_current_thread();
    if (pyl_descend(thread) < 0)
        return NULL;
    PyObject *result = method->body(thread, method->function, arguments);
    PYL_DEPTH_LEFT(thread)++;
    return result;
}

/* The same with `self` before a tuple of arguments. Each of the last two may be NULL. */
static PyObject *pyl_c_run_on(const PylMethod *method, PyObject *self, PyObject *arguments, PyObject *keywords) {
    Py_ssize_t count = arguments ? PyTuple_GET_SIZE(arguments) : 0;
    PyObject *few[16], **items = count < 16 ? few : PyMem_New(PyObject *, (size_t)count + 1);
    if (!items)
        return PyErr_NoMemory();
    items[0] = self;
    for (Py_ssize_t i = 0; i < count; i++) {
        items[i + 1] = PyTuple_GET_ITEM(arguments, i);
        __asm__("" : "+r"(i)); /* Too few words to be worth a call of memcpy. */
    }
    PyObject *result = !keywords && PyFunction_Check(method->function)
                           ? pyl_c_run(method, items, count + 1)
                           : PyObject_VectorcallDict(method->function, items, (size_t)count + 1, keywords);
    if (items != few)
        PyMem_Free(items);
    return result;
}
