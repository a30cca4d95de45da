/* Calls of the interpreted functions that have a summary. */

PYL_INLINE PyCodeObject *pyl_function_code(PyObject *function) {
    return (PyCodeObject *)((PyFunctionObject *)function)->func_code;
}

/* Lends what the summary's global stands for now, or gives NULL. */
PYL_OUTLINE PyObject *pyl_summary_global(PyObject *function, const PylSummary *summary) {
    static uint32_t hints[2];
    PyObject *name = PyTuple_GET_ITEM(pyl_function_code(function)->co_names, summary->global), *value = NULL;
    PyObject *scopes[] = {((PyFunctionObject *)function)->func_globals, ((PyFunctionObject *)function)->func_builtins};
    for (int i = 0; !value && i < 2 && pyl_is_plain_namespace(scopes[i]); i++)
        value = pyl_hinted_find((PyDictObject *)scopes[i], name, &hints[i]);
    return value;
}

/* Lends the callable that a function of two parameters only passes them on to, or gives NULL. */
PYL_INLINE PyObject *pyl_forwarding_target(PyObject *function) {
    const PylSummary *summary = pyl_summary(pyl_current_thread(), function);
    return summary && summary->kind == PYL_FORWARDS && summary->count == 2 ? pyl_summary_global(function, summary)
                                                                           : NULL;
}

static const PyMethodDef *pyl_hash_definition;

/* Lends the attribute whose hash is all that a `__hash__` gives, or gives NULL. */
PYL_INLINE PyObject *pyl_hashed_attribute(PyObject *method, PyObject *object) {
    const PylSummary *summary = pyl_summary(pyl_current_thread(), method);
    PyObject *callee =
        summary && summary->kind == PYL_APPLIES_TO_ATTRIBUTE ? pyl_summary_global(method, summary) : NULL;
    if (!callee || !PyCFunction_CheckExact(callee) || ((PyCFunctionObject *)callee)->m_ml != pyl_hash_definition)
        return NULL;
    /* No trace puts off a store to a name that ends so, and so this never reads a stale value. */
    PyObject *name = PyTuple_GET_ITEM(pyl_function_code(method)->co_names, summary->names[0]);
    int is_reserved =
        pyl_is_ascii(name) && PyUnicode_GET_LENGTH(name) && pyl_ascii_text(name)[PyUnicode_GET_LENGTH(name) - 1] == '_';
    PylAttribute *attribute = is_reserved ? pyl_attribute_named(name) : NULL;
    return attribute ? pyl_peek_attr(object, attribute) : NULL;
}

/* Where a field of a new instance goes: an empty word, and its index among the shared keys or else -1. */
typedef struct {
    PyObject **place;
    int index;
} PylField;

PYL_INLINE int pyl_find_empty_field(PyObject *object, PyObject *name, int is_forced, PylField *field) {
    PylAttribute *attribute = pyl_attribute_named(name);
    PylLookup *lookup = attribute ? pyl_current_lookup(Py_TYPE(object), attribute) : NULL;
    if (!lookup)
        return 0;
    /* A frozen class has a `__setattr__` of its own, so only the way to read tells what `object` would do. */
    int access = is_forced && lookup->read == PYL_ACCESS_INSTANCE ? PYL_ACCESS_INSTANCE : lookup->write;
    PyDictValues *values = access == PYL_ACCESS_INSTANCE ? pyl_writable_values(lookup, object) : NULL;
    field->index = values ? lookup->index : -1;
    field->place = values                      ? &values->values[0] + lookup->index
                   : access == PYL_ACCESS_SLOT ? pyl_word_at(object, lookup->offset)
                                               : NULL;
    return field->place && !*field->place;
}

PYL_INLINE int pyl_find_empty_fields(PyObject *function, const PylSummary *summary, PyObject *object,
                                     PylField *fields) {
    int is_forced = summary->kind == PYL_FORCES_FIELDS;
    PyObject *names = is_forced ? pyl_function_code(function)->co_consts : pyl_function_code(function)->co_names;
    if (is_forced) {
        PyObject *cell = PyTuple_GET_ITEM(((PyFunctionObject *)function)->func_closure, summary->global);
        if (PyCell_GET(cell) != (PyObject *)&PyBaseObject_Type ||
            pyl_native_base(Py_TYPE(object)) != &PyBaseObject_Type)
            return 0;
    }
    for (int i = 0; i < summary->count; i++) {
        if (!pyl_find_empty_field(object, PyTuple_GET_ITEM(names, summary->names[i]), is_forced, &fields[i]))
            return 0;
    }
    return 1;
}

/* Whether the function gives its tuple to `tuple.__new__`, for a class that adds nothing to the layout. */
PYL_INLINE int pyl_makes_plain_record(PyObject *function, const PylSummary *summary, PyObject *cls) {
    PyObject *maker = pyl_summary_global(function, summary);
    PyTypeObject *type = (PyTypeObject *)cls;
    return maker && maker == pyl_lookup(&PyTuple_Type, PYL_SPECIAL(__new__))->found && PyType_Check(cls) &&
           type != &PyTuple_Type && type->tp_new && pyl_native_base(type) == &PyTuple_Type && pyl_has_only_slots(type);
}

PYL_INLINE PyObject *pyl_new_record(PyTypeObject *type, PyObject **fields, Py_ssize_t count) {
    PyObject *record = pyl_reuse(type, sizeof(PyGC_Head), pyl_tuple_size(count));
    if (record)
        Py_INCREF(type);
    else if (!(record = type->tp_alloc(type, count)))
        return NULL;
#if PYL_SINCE_314
    ((PyTupleObject *)record)->ob_hash = -1;
#endif
    ((PyVarObject *)record)->ob_size = count;
    for (Py_ssize_t i = 0; i < count; i++)
        PyTuple_SET_ITEM(record, i, Py_NewRef(fields[i]));
    return record;
}

/* It steals as a call does, unless it declines. */
static PyObject *pyl_call_summarised(PyObject *function, const PylSummary *summary, PyObject **items, Py_ssize_t count,
                                     PyObject *names) {
    PyCodeObject *code = pyl_function_code(function);
    PylField fields[PYL_MOST_FIELDS];
    int stores = summary->kind >= PYL_STORES_FIELDS, total = code->co_nlocals;
    Py_ssize_t positional_count = count - pyl_keyword_count(names);
    int applies = summary->kind == PYL_RETURNS_PARAMETER ||
                  (positional_count &&
                   (stores ? pyl_find_empty_fields(function, summary, items[0], fields)
                           : summary->kind == PYL_MAKES_RECORD && pyl_makes_plain_record(function, summary, items[0])));
    PyObject *room[total + 1], **bound = items, *result;
    if (!applies || ((names || count != total || total != code->co_argcount) &&
                     pyl_bind_taking(function, code, items, positional_count, names, bound = room) <= 0))
        return PYL_DECLINED;
    if (summary->kind == PYL_MAKES_RECORD)
        result = pyl_new_record((PyTypeObject *)bound[0], bound + 1, total - 1);
    else
        result = Py_NewRef(stores ? Py_None : bound[summary->parameters[0]]);
    for (int i = 0; stores && i < summary->count; i++) {
        *fields[i].place = Py_NewRef(bound[summary->parameters[i]]);
        if (fields[i].index >= 0)
            _PyDictValues_AddToInsertionOrder(pyl_instance_values(bound[0]), fields[i].index);
    }
    /* In the order of a frame's. */
    for (int i = 0; i < total; i++)
        pyl_discard(bound[PYL_SINCE_314 ? total - 1 - i : i]);
    pyl_discard(function);
    return result;
}
