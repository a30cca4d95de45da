/* Calls with `*` and `**`. */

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

/* Fills a new dict from one that has the smallest table of strs, with no gaps, and tells whether it did. */
PYL_INLINE int pyl_copy_small_dict(PyDictObject *copy, PyDictObject *dict) {
    PyDictKeysObject *keys = dict->ma_keys;
    if (!PYL_RECYCLES || !PYL_SINCE_312 || copy->ma_keys != pyl.empty_table || keys->dk_kind != DICT_KEYS_UNICODE ||
        keys->dk_log2_size != PYL_SMALLEST_TABLE || keys->dk_nentries != dict->ma_used ||
        keys->dk_usable + keys->dk_nentries != PYL_SMALLEST_TABLE_ROOM || !pyl_start_table(copy, 1))
        return 0;
    memcpy(copy->ma_keys->dk_indices, keys->dk_indices, 1 << PYL_SMALLEST_TABLE);
    PyDictUnicodeEntry *source = DK_UNICODE_ENTRIES(keys), *target = DK_UNICODE_ENTRIES(copy->ma_keys);
    for (Py_ssize_t i = 0; i < dict->ma_used; i++)
        target[i] = (PyDictUnicodeEntry){Py_NewRef(source[i].me_key), Py_NewRef(source[i].me_value)};
    copy->ma_keys->dk_nentries = copy->ma_used = dict->ma_used;
    copy->ma_keys->dk_usable = keys->dk_usable;
    if (_PyObject_GC_IS_TRACKED((PyObject *)dict) && !_PyObject_GC_IS_TRACKED((PyObject *)copy))
        pyl_track((PyObject *)copy);
    return 1;
}

PYL_API int pyl_merge_keywords(PyObject *keywords, PyObject *mapping, PyObject *callable) {
    if (PyDict_CheckExact(mapping) &&
        (!PyDict_GET_SIZE(mapping) || pyl_copy_small_dict((PyDictObject *)keywords, (PyDictObject *)mapping)))
        return 0;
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
