/* The binding of arguments to parameters. */

PYL_INLINE int pyl_find_parameter(PyCodeObject *code, PyObject *keyword) {
    PyObject **names = ((PyTupleObject *)code->co_localsplusnames)->ob_item;
    int end = code->co_argcount + code->co_kwonlyargcount;
    for (int i = code->co_posonlyargcount; i < end; i++) {
        if (names[i] == keyword)
            return i;
    }
    for (int i = code->co_posonlyargcount; !PyUnicode_CHECK_INTERNED(keyword) && i < end; i++) {
        int is_same = pyl_is_ready_string(keyword) ? pyl_match_short_texts(names[i], keyword) : -1;
        if (is_same < 0 ? PyUnicode_Compare(names[i], keyword) == 0 : is_same)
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

/* A new tuple of the items, which it only borrows. */
PYL_OUTLINE PyObject *pyl_tuple_of(PyObject *const *items, Py_ssize_t count) {
    if (!count)
        return Py_NewRef(pyl.empty_tuple);
    PyObject *tuple = pyl_new_tuple(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++)
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(items[i]));
    return tuple;
}

/* Puts each keyword argument in the empty place of its parameter, or else among the options for `**kwargs`. Gives the
 * number of those, or -1 for a call that is wrong or unusual. It takes no references. */
PYL_INLINE Py_ssize_t pyl_place_keywords(PyCodeObject *code, PyObject *names, PyObject *const *items, PyObject **bound,
                                         PyObject **keywords, PyObject **values) {
    Py_ssize_t option_count = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        PyObject *keyword = PyTuple_GET_ITEM(names, i);
        if (!PyUnicode_CheckExact(keyword))
            return -1;
        int parameter = pyl_find_parameter(code, keyword);
        if (parameter < 0 ? !(code->co_flags & CO_VARKEYWORDS) : bound[parameter] != NULL)
            return -1;
        if (parameter < 0)
            keywords[option_count] = keyword;
        *(parameter < 0 ? &values[option_count++] : &bound[parameter]) = items[i];
    }
    return option_count;
}

/* Makes `*args` and `**kwargs`, as far as the code has them, and moves their arguments there unless it fails. */
PYL_OUTLINE int pyl_bind_surplus(PyCodeObject *code, PyObject *const *items, Py_ssize_t count, PyObject **keywords,
                                 PyObject **values, Py_ssize_t option_count, PyObject **bound) {
    /* A finalizer could change the function, or free a default that is only lent so far. */
    int collects = !PYL_SINCE_312 && PyGC_Disable();
    int takes_options = code->co_flags & CO_VARKEYWORDS, takes_rest = code->co_flags & CO_VARARGS;
    PyObject *options = takes_options ? pyl_gather_options(keywords, values, option_count) : NULL;
    PyObject *rest =
        takes_rest && (options || !takes_options) ? (count ? pyl_new_tuple(count) : Py_NewRef(pyl.empty_tuple)) : NULL;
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
    if (names && (option_count = pyl_place_keywords(code, names, items + count, bound, keywords, values)) < 0)
        return 0;
    PyObject *defaults = function->func_defaults;
    Py_ssize_t first_default = positional_count - (defaults ? PyTuple_GET_SIZE(defaults) : 0);
    for (int i = given; i < first_default; i++) {
        if (!bound[i])
            return 0;
    }
    /* The low bit marks a default until it is certain that the call goes ahead. */
    for (int i = positional_count; i < named_count; i++) {
        if (!bound[i] &&
            (bound[i] = (PyObject *)((uintptr_t)pyl_keyword_default(function, code, i) | 1)) == (PyObject *)1)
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

#define PYL_MOST_NAMED 32
#define PYL_MOST_PLANS 8

/* How one way to call a function binds, where that has no `*args` or `**kwargs`. It lives as long as the entry. */
typedef struct PylPlan {
    struct PylPlan *next;
    PyObject *names; /* Or NULL. */
    Py_ssize_t count;
    /* For each parameter the number of its item. For a default it is the negated distance from the end of the tuple or
     * the dict of them. */
    int8_t sources[PYL_MOST_NAMED];
    int8_t farthest_default;
    int8_t farthest_keyword_default;
} PylPlan;

PYL_INLINE PylPlan *pyl_find_plan(PylEntry *entry, Py_ssize_t count, PyObject *names) {
    PylPlan *plan = entry->plans;
    while (plan && (plan->names != names || plan->count != count))
        plan = plan->next;
    return plan;
}

PYL_COLD void pyl_make_plan(PylEntry *entry, Py_ssize_t count, PyObject *names) {
    PylPlan *plan = pyl_find_plan(entry, count, names) ? NULL : (PylPlan *)PyMem_RawCalloc(1, sizeof *plan);
    entry->plan_count++;
    if (!plan)
        return;
    int given = (int)(count - (names ? PyTuple_GET_SIZE(names) : 0)), positional_count = entry->code->co_argcount;
    for (int i = 0; i < entry->parameter_count; i++)
        plan->sources[i] =
            (int8_t)(i < given ? i : i - (i < positional_count ? positional_count : entry->parameter_count));
    for (int i = given; i < count; i++)
        plan->sources[pyl_find_parameter(entry->code, PyTuple_GET_ITEM(names, i - given))] = (int8_t)i;
    for (int i = 0; i < entry->parameter_count; i++) {
        int8_t *farthest = i < positional_count ? &plan->farthest_default : &plan->farthest_keyword_default;
        *farthest = (int8_t)Py_MAX(*farthest, -plan->sources[i]);
    }
    plan->names = Py_XNewRef(names);
    plan->count = count;
    plan->next = entry->plans;
    entry->plans = plan;
}

/* After a call that has bound. Names that were gathered for this call alone have no other reference. */
PYL_INLINE void pyl_add_plan(PylEntry *entry, Py_ssize_t count, PyObject *names) {
    if (entry->plan_count < PYL_MOST_PLANS && entry->parameter_count <= PYL_MOST_NAMED && !PYL_COUNTS_REFERENCES &&
        !(entry->code->co_flags & (CO_VARARGS | CO_VARKEYWORDS)) && (!names || Py_REFCNT(names) > 1))
        pyl_make_plan(entry, count, names);
}

/* Binds as pyl_bind_taking does if there is a plan that still fits the defaults, and tells whether it did. */
PYL_INLINE int pyl_bind_by_name(PyFunctionObject *function, PylEntry *entry, PyObject **items, Py_ssize_t count,
                                PyObject *names, PyObject **bound) {
    PylPlan *plan = pyl_find_plan(entry, count, names);
    PyObject *defaults = function->func_defaults;
    if (!plan || (plan->farthest_default && (!defaults || Py_SIZE(defaults) < plan->farthest_default)))
        return 0;
    int positional_count = entry->code->co_argcount, total = entry->parameter_count;
    PyDictUnicodeEntry *end = NULL;
    if (plan->farthest_keyword_default) {
        PyDictKeysObject *keys =
            function->func_kwdefaults ? ((PyDictObject *)function->func_kwdefaults)->ma_keys : NULL;
        if (!keys || keys->dk_kind != DICT_KEYS_UNICODE || keys->dk_nentries < plan->farthest_keyword_default)
            return 0;
        end = DK_UNICODE_ENTRIES(keys) + keys->dk_nentries;
        for (int i = positional_count; i < total; i++) {
            if (plan->sources[i] < 0 &&
                end[plan->sources[i]].me_key != PyTuple_GET_ITEM(entry->code->co_localsplusnames, i))
                return 0;
        }
    }
    for (int i = 0; i < total; i++) {
        int source = plan->sources[i];
        bound[i] = source >= 0            ? items[source]
                   : i < positional_count ? Py_NewRef(PyTuple_GET_ITEM(defaults, Py_SIZE(defaults) + source))
                                          : Py_NewRef(end[source].me_value);
    }
    return 1;
}
