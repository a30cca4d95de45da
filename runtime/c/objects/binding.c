/* The binding of arguments to parameters. */

PYL_INLINE int pyl_find_parameter(PyCodeObject *code, PyObject *keyword) {
    PyObject **names = ((PyTupleObject *)code->co_localsplusnames)->ob_item;
    int end = code->co_argcount + code->co_kwonlyargcount;
    for (int i = code->co_posonlyargcount; i < end; i++) {
        if (names[i] == keyword)
            return i;
    }
    for (int i = code->co_posonlyargcount; !PyUnicode_CHECK_INTERNED(keyword) && i < end; i++) {
        if (PyUnicode_Compare(names[i], keyword) == 0)
            return i;
    }
    return -1;
}

/* Lends the default of a keyword-only parameter, or gives NULL. */
PYL_INLINE PyObject *pyl_keyword_default(PyFunctionObject *function, PyCodeObject *code, int parameter) {
    PyDictObject *defaults = (PyDictObject *)function->func_kwdefaults;
    if (!defaults || !DK_IS_UNICODE(defaults->ma_keys))
        return NULL;
    uint32_t hint = (uint32_t)(defaults->ma_used - (code->co_argcount + code->co_kwonlyargcount - parameter));
    return pyl_hinted_find(defaults, PyTuple_GET_ITEM(code->co_localsplusnames, parameter), &hint);
}

/* The dict of the keyword arguments that no parameter takes, with new references. */
PYL_INLINE PyObject *pyl_gather_options(PyObject **keywords, PyObject **values, Py_ssize_t count) {
    PyObject *options = count ? pyl_dict_of_names(keywords, values, 1, count) : pyl_new_dict();
    if (options != PYL_DECLINED)
        return options;
    options = pyl_new_dict();
    for (Py_ssize_t i = 0; options && i < count; i++) {
        if (PyDict_SetItem(options, keywords[i], values[i]) < 0)
            Py_CLEAR(options);
    }
    return options;
}

/* Makes `*args` and `**kwargs`, as far as the code has them, and moves their arguments there unless it fails. */
PYL_OUTLINE int pyl_bind_surplus(PyCodeObject *code, PyObject *const *items, Py_ssize_t count, PyObject **keywords,
                                 PyObject **values, Py_ssize_t option_count, PyObject **bound) {
    /* A finalizer could change the function, or free a default that is only lent so far. */
    int collects = !PYL_SINCE_312 && PyGC_Disable();
    int takes_options = code->co_flags & CO_VARKEYWORDS, takes_rest = code->co_flags & CO_VARARGS;
    PyObject *options = takes_options ? pyl_gather_options(keywords, values, option_count) : NULL;
    PyObject *rest = takes_rest && (options || !takes_options) ? pyl_new_tuple(count) : NULL;
    if (collects)
        PyGC_Enable();
    if ((takes_options && !options) || (takes_rest && !rest)) {
        Py_XDECREF(options);
        return -1;
    }
    if (rest)
        pyl_move_items(((PyTupleObject *)(*bound++ = rest))->ob_item, items, count);
    if (options)
        *bound = options;
    for (Py_ssize_t i = 0; i < option_count; i++)
        pyl_hand_over(values[i]);
    return 0;
}

/* Fills `bound` with a reference for each parameter and gives 1, having taken over one for each item. Or else it takes
 * nothing, and gives -1 with an exception, or 0 for a call that is wrong or unusual. That goes to the interpreter's own
 * binding, which words the error or else runs the trampoline. `count` leaves out the keyword arguments. */
PYL_INLINE int pyl_bind_inline(PyObject *callable, PyCodeObject *code, PyObject *const *items, Py_ssize_t count,
                               PyObject *names, PyObject **bound) {
    PyFunctionObject *function = (PyFunctionObject *)callable;
    int flags = code->co_flags, positional_count = code->co_argcount;
    int named_count = positional_count + code->co_kwonlyargcount, given = (int)Py_MIN(count, positional_count);
    Py_ssize_t keyword_count = names ? PyTuple_GET_SIZE(names) : 0, option_count = 0;
    if (!(flags & CO_OPTIMIZED) || (count > given && !(flags & CO_VARARGS)))
        return 0;
    pyl_move_items(bound, items, given);
    pyl_clear_words(bound + given, (size_t)(named_count - given));
    PyObject *keywords[keyword_count + 1], *values[keyword_count + 1];
    for (Py_ssize_t i = 0; i < keyword_count; i++) {
        PyObject *keyword = PyTuple_GET_ITEM(names, i);
        if (!PyUnicode_CheckExact(keyword))
            return 0;
        int parameter = pyl_find_parameter(code, keyword);
        if (parameter < 0 ? !(flags & CO_VARKEYWORDS) : bound[parameter] != NULL)
            return 0;
        if (parameter < 0)
            keywords[option_count] = keyword;
        *(parameter < 0 ? &values[option_count++] : &bound[parameter]) = items[count + i];
    }
    PyObject *defaults = function->func_defaults;
    Py_ssize_t first_default = positional_count - (defaults ? PyTuple_GET_SIZE(defaults) : 0);
    for (int i = given; i < first_default; i++) {
        if (!bound[i])
            return 0;
    }
    /* The low bit marks a default until it is certain that the call goes ahead. */
    for (int i = positional_count; i < named_count; i++) {
        if (!bound[i] && (bound[i] = (PyObject *)((uintptr_t)pyl_keyword_default(function, code, i) | 1)) == (PyObject *)1)
            return 0;
    }
    if (flags & (CO_VARARGS | CO_VARKEYWORDS) &&
        pyl_bind_surplus(code, items + given, count - given, keywords, values, option_count, bound + named_count) < 0)
        return -1;
    for (int i = given; i < positional_count; i++) {
        if (!bound[i])
            bound[i] = Py_NewRef(PyTuple_GET_ITEM(defaults, i - first_default));
    }
    for (int i = positional_count; i < named_count; i++) {
        if ((uintptr_t)bound[i] & 1)
            bound[i] = Py_NewRef((PyObject *)((uintptr_t)bound[i] - 1));
    }
    return 1;
}

PYL_OUTLINE int pyl_bind_taking(PyObject *function, PyCodeObject *code, PyObject *const *items, Py_ssize_t count,
                                PyObject *names, PyObject **bound) {
    return pyl_bind_inline(function, code, items, count, names, bound);
}

/* The same, but it only borrows the items. */
PYL_INLINE int pyl_bind(PyObject *function, PyCodeObject *code, PyObject *const *items, Py_ssize_t count,
                         PyObject *names, PyObject **bound) {
    Py_ssize_t total = count + (names ? PyTuple_GET_SIZE(names) : 0);
    for (Py_ssize_t i = 0; i < total; i++)
        Py_INCREF(items[i]);
    int outcome = pyl_bind_taking(function, code, items, count, names, bound);
    if (outcome <= 0)
        pyl_release_all((PyObject **)items, total);
    return outcome;
}
