/* Shortcuts for the commonest calls of builtins. A call finds one by the builtin's definition, so they also serve a
 * bound method, and a builtin under another name. */

PYL_INLINE PyObject *pyl_truth_or_declined(int truth) {
    return truth < 0 ? PYL_DECLINED : pyl_boolean(truth);
}

/* As `tp_iternext` does for a compiled generator, but with no StopIteration: 1 for an item, 0 for the end, or -1. */
PYL_INLINE int pyl_pull(PyThreadState *thread, PyObject *generator, PyObject **item) {
    PylSlot slot;
    slot.object = generator;
    int status = pyl_advance_generator(thread, &slot);
    *item = slot.item;
    return status;
}

/* Takes over `container`, which is NULL if making it has failed. `add` takes over each item. */
PYL_INLINE PyObject *pyl_fill_from_generator(PyThreadState *thread, PyObject *container,
                                             int (*add)(PyObject *, PyObject *), PyObject *generator) {
    PyObject *item;
    int status = container ? 0 : -1;
    while (status == 0 && (status = pyl_pull(thread, generator, &item)) != 0) {
        if (status > 0)
            status = add(container, item);
    }
    if (status < 0)
        Py_CLEAR(container);
    return container;
}

PYL_OUTLINE PyObject *pyl_list_of_generator(PyThreadState *thread, PyObject *generator) {
    return pyl_fill_from_generator(thread, pyl_new_list(0), pyl_list_append, generator);
}

PYL_SHORTCUT(pyl_shortcut_join) {
    int is_generator = count == 1 && Py_IS_TYPE(arguments[0], pyl.generator_type);
    if (!is_generator && (count != 1 || !pyl_is_plain_sequence(arguments[0])))
        return PYL_DECLINED;
    PyObject *parts = is_generator ? pyl_list_of_generator(thread, arguments[0]) : Py_NewRef(arguments[0]);
    if (!parts)
        return NULL;
    PyObject *text = pyl_join_ascii(self, PySequence_Fast_ITEMS(parts), Py_SIZE(parts));
    if (text == PYL_DECLINED)
        text = PyUnicode_Join(self, parts);
    pyl_discard(parts);
    return text;
}

/* `any`, which stops at a true item, or `all`. */
PYL_OUTLINE PyObject *pyl_seek_truth(PyThreadState *thread, PyObject **arguments, Py_ssize_t count, int wanted) {
    if (count != 1 || !Py_IS_TYPE(arguments[0], pyl.generator_type))
        return PYL_DECLINED;
    PyObject *item;
    int status;
    while ((status = pyl_pull(thread, arguments[0], &item)) > 0) {
        int truth = pyl_test(item);
        pyl_discard(item);
        if (truth != !wanted)
            return truth < 0 ? NULL : pyl_boolean(wanted);
    }
    return status < 0 ? NULL : pyl_boolean(!wanted);
}

PYL_SHORTCUT(pyl_shortcut_any) {
    return pyl_seek_truth(thread, arguments, count, 1);
}

PYL_SHORTCUT(pyl_shortcut_all) {
    return pyl_seek_truth(thread, arguments, count, 0);
}

PYL_SHORTCUT(pyl_shortcut_len) {
    Py_ssize_t length = count == 1 ? pyl_peek_length(arguments[0]) : -1;
    return length >= 0 ? pyl_box_int(length) : count == 1 ? pyl_call_length(thread, arguments[0]) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_isinstance) {
    return pyl_truth_or_declined(count == 2 ? pyl_peek_is_instance(arguments[0], arguments[1]) : -1);
}

PYL_SHORTCUT(pyl_shortcut_issubclass) {
    if (count != 2 || !PyType_Check(arguments[0]) || !PyType_CheckExact(arguments[1]))
        return PYL_DECLINED;
    return pyl_boolean(pyl_is_subtype((PyTypeObject *)arguments[0], (PyTypeObject *)arguments[1]));
}

PYL_SHORTCUT(pyl_shortcut_hash) {
    Py_hash_t hash = count == 1 ? pyl_plain_hash(arguments[0]) : -1;
    return hash == -1 ? PYL_DECLINED : pyl_box_int(hash);
}

PYL_SHORTCUT(pyl_shortcut_repr) {
    return count == 1 ? pyl_repr(arguments[0]) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_getattr) {
    return count == 2 || count == 3 ? pyl_get_named(arguments[0], arguments[1], count == 3 ? arguments[2] : NULL)
                                    : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_hasattr) {
    PylAttribute *attribute = count == 2 ? pyl_attribute_named(arguments[1]) : NULL;
    PyObject *value;
    return pyl_truth_or_declined(attribute ? pyl_seek_attribute(arguments[0], attribute, &value) : PYL_UNSURE);
}

PYL_SHORTCUT(pyl_shortcut_setattr) {
    return count == 3 ? pyl_set_named(arguments[0], arguments[1], arguments[2]) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_next) {
    if (count != 1 && count != 2)
        return PYL_DECLINED;
    PyObject *item, *method = pyl_special_function(Py_TYPE(arguments[0]), PYL_SPECIAL(__next__));
    if (method) {
        item = pyl_call_special(thread, method, arguments[0], NULL, NULL);
        return !item && count == 2 && pyl_swallow(PyExc_StopIteration) ? Py_NewRef(arguments[1]) : item;
    }
    if (!Py_IS_TYPE(arguments[0], pyl.generator_type))
        return PYL_DECLINED;
    PySendResult outcome = pyl_generator_send(thread, (PylGenerator *)arguments[0], Py_None, &item);
    if (outcome != PYGEN_RETURN || count == 1)
        return pyl_yield_or_stop(outcome, item);
    Py_DECREF(item);
    return Py_NewRef(arguments[1]);
}

/* `min` or `max` of several arguments. A later one wins if it `beats` the best so far. */
PYL_INLINE PyObject *pyl_extreme(PyObject **arguments, Py_ssize_t count, int beats) {
    if (count < 2)
        return PYL_DECLINED;
    PyObject *best = arguments[0];
    for (Py_ssize_t i = 1; i < count; i++) {
        int wins = pyl_peek_compare_slowly(beats, arguments[i], best);
        if (wins < 0)
            return PYL_DECLINED;
        best = wins ? arguments[i] : best;
    }
    return Py_NewRef(best);
}

PYL_SHORTCUT(pyl_shortcut_min) {
    return pyl_extreme(arguments, count, Py_LT);
}

PYL_SHORTCUT(pyl_shortcut_max) {
    return pyl_extreme(arguments, count, Py_GT);
}

PYL_SHORTCUT(pyl_shortcut_divmod) {
    int64_t left, right, quotient, remainder;
    if (count != 2 || !pyl_read_int(arguments[0], &left) || !pyl_read_int(arguments[1], &right) ||
        !pyl_int_operation(NB_FLOOR_DIVIDE, left, right, &quotient))
        return PYL_DECLINED;
    remainder = left - quotient * right;
    PyObject *pair[] = {pyl_box_int(quotient), NULL};
    if (pair[0] && (pair[1] = pyl_box_int(remainder)))
        return pyl_make_tuple(pair, 2);
    Py_XDECREF(pair[0]);
    return NULL;
}

/* Every native type's `__new__` has this one definition. It refuses a class whose first native base has another. */
PYL_SHORTCUT(pyl_shortcut_new) {
    PyTypeObject *owner = (PyTypeObject *)self;
    PyTypeObject *type = count && PyType_Check(arguments[0]) ? (PyTypeObject *)arguments[0] : NULL, *base = type;
    if (!type || !self || !PyType_Check(self) || !owner->tp_new)
        return PYL_DECLINED;
    while (base->tp_new != owner->tp_new && base->tp_new == pyl.class_new)
        base = base->tp_base;
    if (base->tp_new != owner->tp_new || owner->tp_new == pyl.class_new || !pyl_is_subtype(type, owner))
        return PYL_DECLINED;
    if (PYL_SINCE_313 && owner == &PyBaseObject_Type && count == 1 && type->tp_dealloc == pyl.class_dealloc &&
        !(type->tp_flags & Py_TPFLAGS_IS_ABSTRACT))
        return pyl_new_instance(type);
    PyObject *rest = pyl_tuple_of(arguments + 1, count - 1), *instance = rest ? owner->tp_new(type, rest, NULL) : NULL;
    pyl_discard_unless_null(rest);
    return instance;
}

PYL_SHORTCUT(pyl_shortcut_get) {
    PyObject *value =
        count == 1 || count == 2 ? pyl_peek_get(self, arguments[0], count == 2 ? arguments[1] : Py_None) : NULL;
    return value ? Py_NewRef(value) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_setdefault) {
    PyObject *value = count == 2 ? pyl_peek_get(self, arguments[0], NULL) : NULL;
    return value ? Py_NewRef(value) : PYL_DECLINED;
}

PYL_SHORTCUT(pyl_shortcut_contains) {
    return pyl_truth_or_declined(count == 1 ? pyl_peek_contains(arguments[0], self) : -1);
}

PYL_SHORTCUT(pyl_shortcut_append) {
    return count != 1 ? PYL_DECLINED : pyl_list_append(self, Py_NewRef(arguments[0])) < 0 ? NULL : Py_NewRef(Py_None);
}

PYL_SHORTCUT(pyl_shortcut_add) {
    return count != 1 ? PYL_DECLINED : pyl_add_to_set(self, arguments[0]) < 0 ? NULL : Py_NewRef(Py_None);
}

/* Only where the list has the room. */
PYL_SHORTCUT(pyl_shortcut_extend) {
    PyListObject *list = (PyListObject *)self;
    if (count != 1 || !pyl_is_plain_sequence(arguments[0]) || arguments[0] == self)
        return PYL_DECLINED;
    Py_ssize_t added = Py_SIZE(arguments[0]), length = Py_SIZE(list) + added;
    if (added && (length > list->allocated || length < list->allocated / 2))
        return PYL_DECLINED;
    if (added)
        pyl_copy_items(list->ob_item + Py_SIZE(list), PySequence_Fast_ITEMS(arguments[0]), 1, added);
    Py_SET_SIZE(list, length);
    Py_RETURN_NONE;
}

/* Only for a key that is absent. */
PYL_SHORTCUT(pyl_shortcut_pop_key) {
    return count == 2 && pyl_dict_has(self, arguments[0]) == 0 ? Py_NewRef(arguments[1]) : PYL_DECLINED;
}

/* Only where CPython would leave the list's room as it is. */
PYL_SHORTCUT(pyl_shortcut_pop) {
    PyListObject *list = (PyListObject *)self;
    Py_ssize_t left = Py_SIZE(list) - 1, position = left;
    if (count > 1 || left <= 0 || left < list->allocated / 2 ||
        (count && !pyl_read_index(arguments[0], left + 1, &position)))
        return PYL_DECLINED;
    PyObject *item = list->ob_item[position];
    if (position < left)
        memmove(list->ob_item + position, list->ob_item + position + 1, (size_t)(left - position) * sizeof item);
    Py_SET_SIZE(list, left);
    return item;
}

PYL_COLD const PyMethodDef *pyl_find_definition(const PyMethodDef *methods, const char *name) {
    while (methods && methods->ml_name && strcmp(methods->ml_name, name) != 0)
        methods++;
    return methods && methods->ml_name ? methods : NULL;
}

PYL_COLD void pyl_add_shortcut(const PyMethodDef *methods, const char *name, PylShortcut run) {
    static uint8_t count;
    const PyMethodDef *method = pyl_find_definition(methods, name);
    if (method && !*pyl_shortcut_number(method) && count + 1 < PYL_MOST_SHORTCUTS)
        pyl_shortcuts[*pyl_shortcut_number(method) = ++count] = (struct PylShortcutEntry){method, run};
}

static const PyMethodDef *pyl_import_definition, *pyl_reverse_definition;

PYL_COLD void pyl_add_shortcuts(void) {
    PyObject *module = PyDict_GetItemString(PyImport_GetModuleDict(), "builtins");
    PyModuleDef *definition = module && PyModule_Check(module) ? PyModule_GetDef(module) : NULL;
    const PyMethodDef *builtins =
        definition && strcmp(definition->m_name, "builtins") == 0 ? definition->m_methods : NULL;
    PyObject *made = pyl_genuine_member((PyObject *)&PyBaseObject_Type, "__new__");
    pyl_import_definition = pyl_find_definition(builtins, "__import__");
    pyl_reverse_definition = pyl_find_definition(PyList_Type.tp_methods, "__reversed__");
    pyl_hash_definition = pyl_find_definition(builtins, "hash");
    pyl_add_shortcut(builtins, "all", pyl_shortcut_all);
    pyl_add_shortcut(builtins, "any", pyl_shortcut_any);
    pyl_add_shortcut(builtins, "divmod", pyl_shortcut_divmod);
    pyl_add_shortcut(builtins, "getattr", pyl_shortcut_getattr);
    pyl_add_shortcut(builtins, "hasattr", pyl_shortcut_hasattr);
    pyl_add_shortcut(builtins, "hash", pyl_shortcut_hash);
    pyl_add_shortcut(builtins, "isinstance", pyl_shortcut_isinstance);
    pyl_add_shortcut(builtins, "issubclass", pyl_shortcut_issubclass);
    pyl_add_shortcut(builtins, "len", pyl_shortcut_len);
    pyl_add_shortcut(builtins, "max", pyl_shortcut_max);
    pyl_add_shortcut(builtins, "min", pyl_shortcut_min);
    pyl_add_shortcut(builtins, "next", pyl_shortcut_next);
    pyl_add_shortcut(builtins, "repr", pyl_shortcut_repr);
    pyl_add_shortcut(builtins, "setattr", pyl_shortcut_setattr);
    pyl_add_shortcut(PyCFunction_Check(made) ? ((PyCFunctionObject *)made)->m_ml : NULL, "__new__", pyl_shortcut_new);
    pyl_add_shortcut(PyDict_Type.tp_methods, "__contains__", pyl_shortcut_contains);
    pyl_add_shortcut(PyDict_Type.tp_methods, "get", pyl_shortcut_get);
    pyl_add_shortcut(PyDict_Type.tp_methods, "pop", pyl_shortcut_pop_key);
    pyl_add_shortcut(PyDict_Type.tp_methods, "setdefault", pyl_shortcut_setdefault);
    pyl_add_shortcut(PyList_Type.tp_methods, "append", pyl_shortcut_append);
    pyl_add_shortcut(PyList_Type.tp_methods, "extend", pyl_shortcut_extend);
    pyl_add_shortcut(PyList_Type.tp_methods, "pop", pyl_shortcut_pop);
    pyl_add_shortcut(PySet_Type.tp_methods, "__contains__", pyl_shortcut_contains);
    pyl_add_shortcut(PySet_Type.tp_methods, "add", pyl_shortcut_add);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "endswith", pyl_shortcut_endswith);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "find", pyl_shortcut_find);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "format", pyl_shortcut_format);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "isalnum", pyl_shortcut_isalnum);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "isalpha", pyl_shortcut_isalpha);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "isdigit", pyl_shortcut_isdigit);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "join", pyl_shortcut_join);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "lower", pyl_shortcut_lower);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "lstrip", pyl_shortcut_lstrip);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "partition", pyl_shortcut_partition);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "replace", pyl_shortcut_replace);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "rstrip", pyl_shortcut_rstrip);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "split", pyl_shortcut_split);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "startswith", pyl_shortcut_startswith);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "strip", pyl_shortcut_strip);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "translate", pyl_shortcut_translate);
    pyl_add_shortcut(PyUnicode_Type.tp_methods, "upper", pyl_shortcut_upper);
}
