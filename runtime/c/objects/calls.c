/* Calls. Each steals the callable and the arguments, as the interpreter does, so that a callee can free them. */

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

/* A new tuple of the items, which it only borrows. */
PYL_OUTLINE PyObject *pyl_tuple_of(PyObject **items, Py_ssize_t count) {
    PyObject *tuple = pyl_new_tuple(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++)
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(items[i]));
    return tuple;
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

/* `spare` is PY_VECTORCALL_ARGUMENTS_OFFSET if `items[-1]` may be overwritten, and else 0. */
PYL_OUTLINE PyObject *pyl_call_generic(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                       PyObject *names, size_t spare) {
    size_t positional_count = (size_t)(count - pyl_keyword_count(names));
    if (PYL_UNLIKELY(positional_count && pyl_is_resumable(items[0])))
        callable = pyl_method_for_resumable(callable, items[0]);
    PyTypeObject *type = Py_TYPE(callable);
    int takes_tuple = PYL_RECYCLES && !names && type->tp_call &&
                      (!(type->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL) ||
                       !*(vectorcallfunc *)((char *)callable + type->tp_vectorcall_offset));
    PyObject *result = takes_tuple ? pyl_call_by_tuple(thread, callable, items, count)
                                   : PyObject_Vectorcall(callable, items, positional_count | spare, names);
    return pyl_finish_call(thread, callable, items, count, result);
}

static PyObject *pyl_call_summarised(PyObject *function, const PylSummary *summary, PyObject **items, Py_ssize_t count,
                                     PyObject *names);

/* The callee's frame gets the only references that the call has, as it does from interpreted code. So the callee can
 * free an argument, and tell a temporary by its count, as pandas does. */
PYL_OUTLINE PyObject *pyl_call_interpreted(PyThreadState *thread, PyObject *function, PyObject **items,
                                           Py_ssize_t count, PyObject *names) {
    vectorcallfunc call = ((PyFunctionObject *)function)->vectorcall;
    if (PYL_UNLIKELY(call != pyl.interpreted_vectorcall && call != pyl_compiled_vectorcall))
        return pyl_call_generic(thread, function, items, count, names, 0);
    const PylSummary *summary = pyl_summary(thread, function);
    PyObject *result = summary ? pyl_call_summarised(function, summary, items, count, names) : PYL_DECLINED;
    if (result != PYL_DECLINED)
        return result;
    for (Py_ssize_t i = 0; i < count; i++)
        pyl_hand_over(items[i]);
    pyl_refund_recursion(thread, PYL_EVALUATION_COST);
    result = pyl.interpreted_vectorcall(function, items, (size_t)(count - pyl_keyword_count(names)), names);
    pyl_refund_recursion(thread, -PYL_EVALUATION_COST);
    return pyl_finish_call(thread, function, items, 0, result);
}

PYL_OUTLINE PyObject *pyl_call_binding(PyThreadState *thread, PyObject *function, PyObject **items, Py_ssize_t count,
                                       PyObject *names, PylEntry *entry) {
    PyObject *bound[entry->parameter_count + 1];
    int outcome = pyl_bind_inline(function, entry->code, items, count - pyl_keyword_count(names), names, bound);
    if (PYL_LIKELY(outcome > 0)) {
        pyl_add_plan(entry, count, names);
        return pyl_enter(thread, function, bound, entry->body);
    }
    if (!outcome && entry->module->refuse_call)
        outcome = entry->module->refuse_call(function, count - pyl_keyword_count(names), names);
    return outcome ? pyl_finish_call(thread, function, items, count, NULL)
                   : pyl_call_interpreted(thread, function, items, count, names);
}

#define PYL_MOST_SPREAD_ARGUMENTS 16

/* For a call with no keywords that leaves the last of the parameters, all positional, to their defaults. */
PYL_OUTLINE PyObject *pyl_call_with_defaults(PyThreadState *thread, PyObject *function, PyObject **items,
                                             Py_ssize_t count, PylEntry *entry) {
    PyObject *bound[PYL_MOST_SPREAD_ARGUMENTS], *defaults = ((PyFunctionObject *)function)->func_defaults;
    Py_ssize_t total = entry->plain_count;
    if (total > PYL_MOST_SPREAD_ARGUMENTS || !defaults || total - count > PyTuple_GET_SIZE(defaults))
        return pyl_call_binding(thread, function, items, count, NULL, entry);
    pyl_move_items(bound, items, count);
    for (Py_ssize_t i = count, skipped = PyTuple_GET_SIZE(defaults) - total; i < total; i++)
        bound[i] = Py_NewRef(PyTuple_GET_ITEM(defaults, skipped + i));
    return pyl_enter(thread, function, bound, entry->body);
}

/* For any other call of a function that has no `*args` or `**kwargs`. */
PYL_OUTLINE PyObject *pyl_call_by_name(PyThreadState *thread, PyObject *function, PyObject **items, Py_ssize_t count,
                                       PyObject *names, PylEntry *entry) {
    PyObject *bound[PYL_MOST_NAMED];
    if (pyl_bind_by_name((PyFunctionObject *)function, entry, items, count, names, bound))
        return pyl_enter(thread, function, bound, entry->body);
    return pyl_call_binding(thread, function, items, count, names, entry);
}

/* For an exact Python function, compiled or not. It leaves `items[-1]` alone. */
PYL_INLINE PyObject *pyl_call_function(PyThreadState *thread, PyObject *function, PyObject **items, Py_ssize_t count,
                                       PyObject *names) {
    PylEntry *entry = pyl_direct_entry(function);
    if (PYL_UNLIKELY(!entry || ((PyFunctionObject *)function)->vectorcall != pyl_compiled_vectorcall))
        return pyl_call_interpreted(thread, function, items, count, names);
    if (PYL_LIKELY(count == entry->plain_count && !names))
        return pyl_enter(thread, function, items, entry->body);
    if (!names && count < entry->plain_count)
        return pyl_call_with_defaults(thread, function, items, count, entry);
    return entry->plans ? pyl_call_by_name(thread, function, items, count, names, entry)
                        : pyl_call_binding(thread, function, items, count, names, entry);
}

/* Calls a Python function with one to three arguments, the unused ones NULL. It borrows everything. */
PYL_OUTLINE PyObject *pyl_call_special(PyThreadState *thread, PyObject *function, PyObject *first, PyObject *second,
                                       PyObject *third) {
    PyObject *items[] = {Py_NewRef(first), Py_XNewRef(second), Py_XNewRef(third)};
    return pyl_call_function(thread, Py_NewRef(function), items, third ? 3 : second ? 2 : 1, NULL);
}

#define PYL_SHORTCUT_PLACES 4096
#define PYL_MOST_SHORTCUTS 96

/* The first is no shortcut. A hash of a builtin's definition leads to the number of the one that may be its own. */
static struct PylShortcutEntry {
    const PyMethodDef *method;
    PylShortcut run;
} pyl_shortcuts[PYL_MOST_SHORTCUTS];
static uint8_t pyl_shortcut_numbers[PYL_SHORTCUT_PLACES];

PYL_INLINE uint8_t *pyl_shortcut_number(const PyMethodDef *method) {
    return &pyl_shortcut_numbers[(uintptr_t)method / sizeof *method % PYL_SHORTCUT_PLACES];
}

/* For a method descriptor that takes a tuple, or the class that defines it, as those of `re` do. It borrows everything.
 */
PYL_OUTLINE PyObject *pyl_call_rarer_native(PyObject *callable, PyObject **arguments, Py_ssize_t count,
                                            PyMethodDef *method, PyObject *self) {
    void (*native)(void) = (void (*)(void))method->ml_meth;
    if (method->ml_flags & METH_METHOD)
        return ((PyCMethod)native)(self, PyDescr_TYPE(callable), arguments, count, NULL);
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
    else if (!names && skipped && flags & (METH_VARARGS | METH_METHOD))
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

PYL_COLD PyObject *pyl_reject_init_result(PyObject *instance, PyObject *result) {
    if (result) {
        PyErr_Format(PyExc_TypeError, "__init__() should return None, not '%.200s'", Py_TYPE(result)->tp_name);
        Py_DECREF(result);
    }
    Py_DECREF(instance);
    return NULL;
}

/* Calls a Python function with `first` before the items. It borrows them all. */
PYL_OUTLINE PyObject *pyl_call_lent(PyThreadState *thread, PyObject *function, PyObject *first, PyObject **items,
                                    Py_ssize_t count, PyObject *names) {
    PyObject *copies[1 + PYL_MOST_SPREAD_ARGUMENTS];
    copies[0] = Py_NewRef(first);
    for (Py_ssize_t i = 0; i < count; i++)
        copies[1 + i] = Py_NewRef(items[i]);
    return pyl_call_function(thread, Py_NewRef(function), copies, 1 + count, names);
}

PYL_COLD int pyl_init_generic(PyObject *instance, PyObject **items, Py_ssize_t count, PyObject *names) {
    Py_ssize_t positional_count = count - pyl_keyword_count(names);
    PyObject *positional = PyTuple_New(positional_count), *keywords = positional && names ? PyDict_New() : NULL;
    int status = positional && (keywords || !names) ? 0 : -1;
    for (Py_ssize_t i = 0; positional && i < positional_count; i++)
        PyTuple_SET_ITEM(positional, i, Py_NewRef(items[i]));
    for (Py_ssize_t i = positional_count; status == 0 && i < count; i++)
        status = PyDict_SetItem(keywords, PyTuple_GET_ITEM(names, i - positional_count), items[i]);
    if (status == 0)
        status = Py_TYPE(instance)->tp_init(instance, positional, keywords);
    Py_XDECREF(positional);
    Py_XDECREF(keywords);
    return status;
}

/* What `type.__call__` does where `__new__` is a Python function. It borrows everything. */
PYL_OUTLINE PyObject *pyl_call_new(PyThreadState *thread, PyTypeObject *type, PyObject *maker, PyObject **items,
                                   Py_ssize_t count, PyObject *names) {
    PyObject *instance = pyl_call_lent(thread, maker, (PyObject *)type, items, count, names);
    if (!instance || !PyObject_TypeCheck(instance, type))
        return instance;
    PyTypeObject *made = Py_TYPE(instance);
    if (!made->tp_init || (made->tp_init == PyBaseObject_Type.tp_init && made->tp_new != PyBaseObject_Type.tp_new))
        return instance;
    PyObject *init = pyl_special_function(made, PYL_SPECIAL(__init__));
    if (!init) {
        if (pyl_init_generic(instance, items, count, names) < 0)
            Py_CLEAR(instance);
        return instance;
    }
    PyObject *result = pyl_call_lent(thread, init, instance, items, count, names);
    if (result != Py_None)
        return pyl_reject_init_result(instance, result);
    Py_DECREF(result);
    return instance;
}

/* Lends a class's `__new__` if that is a Python function, and nothing comes between it and a call. */
PYL_INLINE PyObject *pyl_new_function(PyTypeObject *type) {
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE) || !type->tp_new ||
        Py_TYPE(type)->tp_getattro != PyType_Type.tp_getattro)
        return NULL;
    PyObject *rival = PyType_CheckExact(type) ? NULL : pyl_lookup(Py_TYPE(type), PYL_SPECIAL(__new__))->found;
    if (!PyType_CheckExact(type) && (!rival || Py_TYPE(rival)->tp_descr_set))
        return NULL;
    PyObject *found = pyl_lookup(type, PYL_SPECIAL(__new__))->found;
    PyObject *function = found && Py_IS_TYPE(found, &PyStaticMethod_Type) ? ((PylWrapper *)found)->function : NULL;
    return function && PyFunction_Check(function) ? function : NULL;
}

/* For a class that leaves `__new__` to `object`, and whose `__init__` is a Python function. */
PYL_OUTLINE PyObject *pyl_construct(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                    PyObject *names, PyObject *init) {
    PyTypeObject *type = (PyTypeObject *)callable;
    Py_INCREF(init);
    PyObject *instance =
        type->tp_flags & Py_TPFLAGS_IS_ABSTRACT ? type->tp_new(type, pyl.empty_tuple, NULL) : pyl_new_instance(type);
    Py_DECREF(callable);
    if (PYL_UNLIKELY(!instance)) {
        Py_DECREF(init);
        pyl_release_all(items, count);
        return NULL;
    }
    items[-1] = Py_NewRef(instance);
    PyObject *result = pyl_call_function(thread, init, items - 1, count + 1, names);
    if (PYL_UNLIKELY(result != Py_None))
        return pyl_reject_init_result(instance, result);
    Py_DECREF(result);
    return instance;
}

PYL_OUTLINE PyObject *pyl_call_any_class(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                         PyObject *names) {
    PyTypeObject *type = (PyTypeObject *)callable;
    PyObject *result, *maker, *init;
    if (type == &PyLong_Type && count == 2 && !names && items[1] == (PyObject *)(pyl_zero + 10) &&
        pyl_is_ready_string(items[0]) && (result = pyl_convert_quickly(thread, type, items[0])) != PYL_DECLINED)
        return pyl_finish_call(thread, callable, items, count, result);
    if (count == 0 && (type == &PySet_Type || type == &PyDict_Type || type == &PyList_Type)) {
        result = type == &PySet_Type ? pyl_new_set() : type == &PyDict_Type ? pyl_new_dict() : pyl_new_list(0);
        return pyl_finish_call(thread, callable, items, 0, result);
    }
    if (type->tp_vectorcall && Py_IS_TYPE(callable, &PyType_Type)) {
        result = type->tp_vectorcall(callable, items, (size_t)(count - pyl_keyword_count(names)), names);
        return pyl_finish_call(thread, callable, items, count, result);
    }
    if (type->tp_new != PyBaseObject_Type.tp_new && count <= PYL_MOST_SPREAD_ARGUMENTS &&
        (maker = pyl_new_function(type)))
        return pyl_finish_call(thread, callable, items, count, pyl_call_new(thread, type, maker, items, count, names));
    if (type->tp_new != PyBaseObject_Type.tp_new || !(init = pyl_special_function(type, PYL_SPECIAL(__init__))))
        return pyl_call_generic(thread, callable, items, count, names, PY_VECTORCALL_ARGUMENTS_OFFSET);
    return pyl_construct(thread, callable, items, count, names, init);
}

/* For a class whose metaclass leaves calls to `type`. */
PYL_INLINE PyObject *pyl_call_class(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                    PyObject *names) {
    PyTypeObject *type = (PyTypeObject *)callable;
    PylLookup *init = type->tp_new == PyBaseObject_Type.tp_new && !type->tp_vectorcall
                          ? pyl_cached_lookup(type, PYL_SPECIAL(__init__))
                          : NULL;
    return init && init->found && PyFunction_Check(init->found)
               ? pyl_construct(thread, callable, items, count, names, init->found)
               : pyl_call_any_class(thread, callable, items, count, names);
}

/* For a builtin type and one argument. */
PYL_OUTLINE PyObject *pyl_call_converter(PyThreadState *thread, PyObject *callable, PyObject **items) {
    PyObject *result = pyl_convert_quickly(thread, (PyTypeObject *)callable, items[0]);
    return result == PYL_DECLINED ? pyl_call_any_class(thread, callable, items, 1, NULL)
                                  : pyl_finish_call(thread, callable, items, 1, result);
}

/* For a bound method, or an instance of a class. */
PYL_OUTLINE PyObject *pyl_call_bound(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                     PyObject *names) {
    PyTypeObject *type = Py_TYPE(callable);
    PyObject *function;
    if (type == &PyMethod_Type && PyFunction_Check(function = PyMethod_GET_FUNCTION(callable))) {
        items[-1] = Py_NewRef(PyMethod_GET_SELF(callable));
        Py_INCREF(function);
        pyl_discard(callable);
    } else if (!(type->tp_flags & Py_TPFLAGS_HAVE_VECTORCALL) &&
               (function = pyl_special_function(type, PYL_SPECIAL(__call__)))) {
        items[-1] = callable;
        Py_INCREF(function);
    } else {
        return pyl_call_generic(thread, callable, items, count, names, PY_VECTORCALL_ARGUMENTS_OFFSET);
    }
    return pyl_call_function(thread, function, items - 1, count + 1, names);
}

PYL_INLINE PyObject *pyl_call_any(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count,
                                  PyObject *names) {
    if (PyFunction_Check(callable))
        return pyl_call_function(thread, callable, items, count, names);
    PyTypeObject *type = Py_TYPE(callable);
    Py_ssize_t plain_count = names ? 0 : count;
    if (type == &PyCFunction_Type)
        return plain_count == 1   ? pyl_call_builtin_1(thread, callable, items)
               : plain_count == 2 ? pyl_call_builtin_2(thread, callable, items)
               : plain_count == 3 ? pyl_call_builtin_3(thread, callable, items)
                                  : pyl_call_builtin(thread, callable, items, count, names);
    if (type == &PyMethodDescr_Type)
        return pyl_call_descriptor(thread, callable, items, count, names);
    if (type->tp_call != PyType_Type.tp_call || !PyType_Check(callable))
        return pyl_call_bound(thread, callable, items, count, names);
    if (plain_count == 1 && !(((PyTypeObject *)callable)->tp_flags & Py_TPFLAGS_HEAPTYPE))
        return pyl_call_converter(thread, callable, items);
    return pyl_call_class(thread, callable, items, count, names);
}

/* 1 if the first item stands for no receiver, which it then releases, and else 0. */
PYL_INLINE int pyl_skip_receiver(PyObject **items) {
    if (items[0] != &pyl_no_receiver)
        return 0;
#if PYL_COUNTS_REFERENCES
    Py_DECREF(items[0]);
#else
    pyl_no_receiver.ob_refcnt--;
#endif
    return 1;
}

PYL_API PyObject *pyl_call(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count) {
    return pyl_call_any(thread, callable, items, count, NULL);
}

PYL_API PyObject *pyl_call_method(PyThreadState *thread, PyObject *callable, PyObject **items, Py_ssize_t count) {
    /* What stands for no receiver is an `object`, and so may suit one of that type's methods. */
    if (Py_IS_TYPE(callable, &PyMethodDescr_Type) && Py_IS_TYPE(items[0], PyDescr_TYPE(callable)) &&
        items[0] != &pyl_no_receiver)
        return count == 2   ? pyl_call_descriptor_2(thread, callable, items)
               : count == 1 ? pyl_call_descriptor_1(thread, callable, items)
               : count == 3 ? pyl_call_descriptor_3(thread, callable, items)
                            : pyl_call_descriptor(thread, callable, items, count, NULL);
    int skipped = pyl_skip_receiver(items);
    return pyl_call_any(thread, callable, items + skipped, count - skipped, NULL);
}

PYL_API PyObject *pyl_call_keywords(PyThreadState *thread, PyObject *callable, PyObject *names, PyObject **items,
                                    Py_ssize_t count) {
    return pyl_call_any(thread, callable, items, count, names);
}

PYL_API PyObject *pyl_call_method_keywords(PyThreadState *thread, PyObject *callable, PyObject *names, PyObject **items,
                                           Py_ssize_t count) {
    int skipped = pyl_skip_receiver(items);
    return pyl_call_any(thread, callable, items + skipped, count - skipped, names);
}

/* Raises a TypeError that starts with the callable's name. `format` takes that, and then `detail`. */
PYL_COLD void pyl_raise_about_callable(PyObject *callable, const char *format, const void *detail) {
    PyObject *description = _PyObject_FunctionStr(callable);
    if (description) {
        PyErr_Format(PyExc_TypeError, format, description, detail);
        Py_DECREF(description);
    }
}

PYL_INLINE int pyl_is_iterable(PyObject *object) {
    return Py_TYPE(object)->tp_iter || PySequence_Check(object);
}

/* Calls Python code with no detour through a second tuple and dict. It borrows everything, and each key is an exact
 * str. */
PYL_OUTLINE PyObject *pyl_call_spread(PyThreadState *thread, PyObject *callable, PyObject *positional,
                                      PyObject *keywords) {
    PyObject *items[1 + PYL_MOST_SPREAD_ARGUMENTS], *names = pyl_new_tuple(PyDict_GET_SIZE(keywords));
    if (!names)
        return NULL;
    Py_ssize_t count = 0;
    for (; count < Py_SIZE(positional); count++)
        items[1 + count] = Py_NewRef(PyTuple_GET_ITEM(positional, count));
    PyDictUnicodeEntry *entry = DK_UNICODE_ENTRIES(((PyDictObject *)keywords)->ma_keys);
    for (Py_ssize_t i = 0; i < Py_SIZE(names); entry++) {
        if (entry->me_value) {
            PyTuple_SET_ITEM(names, i++, Py_NewRef(entry->me_key));
            items[1 + count++] = Py_NewRef(entry->me_value);
        }
    }
    PyObject *result = pyl_call_keywords(thread, Py_NewRef(callable), names, items + 1, count);
    pyl_discard(names);
    return result;
}

/* On 3.11 making the names could run a finalizer. */
PYL_INLINE int pyl_can_spread(PyObject *callable, PyObject *positional, PyDictObject *keywords) {
    return PYL_SINCE_312 &&
           (PyFunction_Check(callable) || PyMethod_Check(callable) ||
            (PyType_CheckExact(callable) && ((PyTypeObject *)callable)->tp_new == PyBaseObject_Type.tp_new)) &&
           keywords->ma_keys->dk_kind == DICT_KEYS_UNICODE &&
           Py_SIZE(positional) + keywords->ma_used <= PYL_MOST_SPREAD_ARGUMENTS;
}

/* As in Cython, a function of Cython source whose `*args` takes all of a tuple gets that very tuple. This declines any
 * other call, and steals nothing. `keywords` is NULL or an exact dict. */
PYL_OUTLINE PyObject *pyl_call_with_tuple(PyThreadState *thread, PyObject *callable, PyObject *tuple,
                                          PyObject *keywords) {
    int count = PyMethod_Check(callable);
    PyObject *function = count ? PyMethod_GET_FUNCTION(callable) : callable;
    PylEntry *entry = PyFunction_Check(function) ? pyl_direct_entry(function) : NULL;
    Py_ssize_t keyword_count = keywords ? PyDict_GET_SIZE(keywords) : 0;
    if (!entry || !entry->module->inputs[PYL_INPUT_IS_CYTHON] || !(entry->code->co_flags & CO_VARARGS) ||
        entry->code->co_argcount != count || keyword_count > PYL_MOST_SPREAD_ARGUMENTS ||
        ((PyFunctionObject *)function)->vectorcall != pyl_compiled_vectorcall)
        return PYL_DECLINED;
    PyObject *items[1 + PYL_MOST_SPREAD_ARGUMENTS] = {count ? PyMethod_GET_SELF(callable) : NULL};
    PyObject *names = keywords ? PySequence_Tuple(keywords) : NULL, *bound[entry->parameter_count + 1];
    if (keywords && !names)
        return NULL;
    for (Py_ssize_t i = 0, position = 0; i < keyword_count; i++)
        PyDict_Next(keywords, &position, NULL, &items[count + i]);
    int outcome = pyl_bind(function, entry->code, items, count, names, bound);
    Py_XDECREF(names);
    if (outcome <= 0)
        return outcome ? NULL : PYL_DECLINED;
    Py_SETREF(bound[count + entry->code->co_kwonlyargcount], Py_NewRef(tuple));
    return pyl_enter(thread, Py_NewRef(function), bound, entry->body);
}

PYL_API PyObject *pyl_call_unpacked(PyThreadState *thread, PyObject *callable, PyObject *positional,
                                    PyObject *keywords) {
    int has_keywords = keywords != Py_None && PyDict_GET_SIZE(keywords) != 0;
    if (pyl_serves_cython && PyTuple_CheckExact(positional)) {
        PyObject *result = pyl_call_with_tuple(thread, callable, positional, has_keywords ? keywords : NULL);
        PyObject *spent[] = {positional, keywords};
        if (result != PYL_DECLINED)
            return pyl_finish_call(thread, callable, spent, 2, result);
    }
    if (!has_keywords && (PyTuple_CheckExact(positional) || PyList_CheckExact(positional)) &&
        Py_SIZE(positional) <= PYL_MOST_SPREAD_ARGUMENTS &&
        (PyFunction_Check(callable) || PyMethod_Check(callable) ||
         (Py_SIZE(positional) && pyl_is_resumable(PySequence_Fast_ITEMS(positional)[0])))) {
        PyObject *items[1 + PYL_MOST_SPREAD_ARGUMENTS];
        Py_ssize_t count = Py_SIZE(positional);
        for (Py_ssize_t i = 0; i < count; i++)
            items[1 + i] = Py_NewRef(PySequence_Fast_ITEMS(positional)[i]);
        pyl_discard(positional);
        pyl_discard(keywords);
        return pyl_call(thread, callable, items + 1, count);
    }
    PyObject *result = NULL;
    if (!PyTuple_CheckExact(positional)) {
        if (pyl_is_iterable(positional)) {
            Py_SETREF(positional, PySequence_Tuple(positional));
        } else {
            const char *type_name = Py_TYPE(positional)->tp_name;
            if (PYL_SINCE_315)
                PyErr_Format(PyExc_TypeError, "Value after * must be an iterable, not %.200s", type_name);
            else
                pyl_raise_about_callable(callable, "%U argument after * must be an iterable, not %.200s", type_name);
            Py_CLEAR(positional);
        }
    }
    if (positional && has_keywords && pyl_can_spread(callable, positional, (PyDictObject *)keywords))
        result = pyl_call_spread(thread, callable, positional, keywords);
    else if (positional)
        result = PyObject_Call(callable, positional, keywords == Py_None ? NULL : keywords);
    PyObject *parts[] = {positional ? positional : Py_NewRef(Py_None), keywords};
    return pyl_finish_call(thread, callable, parts, 2, result);
}

#if !PYL_SINCE_313
PYL_COLD void pyl_explain_merge_failure(PyObject *mapping, PyObject *callable) {
    if (pyl_swallow(PyExc_AttributeError)) {
        pyl_raise_about_callable(callable, "%U argument after ** must be a mapping, not %.200s",
                                 Py_TYPE(mapping)->tp_name);
    } else if (PyErr_ExceptionMatches(PyExc_KeyError)) {
        PyThreadState *thread = pyl_current_thread();
        PyObject *exception = pyl_take_exception(thread), *arguments = ((PyBaseExceptionObject *)exception)->args;
        if (arguments && PyTuple_GET_SIZE(arguments) == 1) {
            pyl_raise_about_callable(callable, "%U got multiple values for keyword argument '%S'",
                                     PyTuple_GET_ITEM(arguments, 0));
            Py_DECREF(exception);
        } else {
            pyl_put_exception(thread, exception);
        }
    }
}
#endif

PYL_API int pyl_merge_keywords(PyObject *keywords, PyObject *mapping, PyObject *callable) {
#if PYL_SINCE_315
    PyObject *duplicate = NULL;
    if (_PyDict_MergeUniq(keywords, mapping, &duplicate) == 0)
        return 0;
    _PyEval_FormatKwargsError(pyl_current_thread(), callable, mapping, duplicate);
    Py_XDECREF(duplicate);
#else
    const int refuse_duplicates = 2;
    if (_PyDict_MergeEx(keywords, mapping, refuse_duplicates) == 0)
        return 0;
#if PYL_SINCE_313
    _PyEval_FormatKwargsError(pyl_current_thread(), callable, mapping);
#else
    pyl_explain_merge_failure(mapping, callable);
#endif
#endif
    return -1;
}
