/* The Python face of a fused function: it calls the specialisation that suits its arguments, or is indexed for one. */

#define PYL_NO_MATCH ((Py_ssize_t)1 << 20)

typedef struct {
    PyObject ob_base;
    vectorcallfunc call;
    PyObject *entries, *choosers, *dict, *weak_references;
    PyObject *receiver; /* NULL unless it is bound. */
    int binds_class;
} PylFused;

/* The unbound type is a method descriptor, so that a call of a method makes no bound object. */
static PyTypeObject *pyl_c_unbound_fused_type;
static PyTypeObject *pyl_c_bound_fused_type;

/* How badly an argument suits a matcher, which is (letter, rank, detail). `buffer->itemsize` is 0 if it has none. */
static Py_ssize_t pyl_c_distance(PyObject *matcher, PyObject *argument, Py_buffer *buffer) {
    Py_ssize_t rank = pyl_c_number_at(matcher, 1), distance = 100 - rank;
    PyObject *detail = PyTuple_GET_ITEM(matcher, 2), *order = Py_TYPE(argument)->tp_mro;
    switch (PYL_C_KIND(matcher)) {
    case '?':
        return PyBool_Check(argument) ? 0 : PYL_NO_MATCH;
    case 'i':
        return PyLong_Check(argument) ? distance : PYL_NO_MATCH;
    case 'f':
        return PyFloat_Check(argument) ? distance : PYL_NO_MATCH;
    case 'c':
        return PyComplex_Check(argument) ? distance : PYL_NO_MATCH;
    case 't':
        for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(order); i++) {
            if (PyTuple_GET_ITEM(order, i) == detail)
                return i;
        }
        return PYL_NO_MATCH;
    case 'v':
        if (argument == Py_None)
            return 500;
        if (!buffer->itemsize || buffer->ndim != rank / 4 || detail == Py_None || !pyl_c_format_fits(buffer, detail))
            return PYL_NO_MATCH;
        return rank % 4 == 0 || PyBuffer_IsContiguous(buffer, rank % 4 == 1 ? 'C' : 'F') ? 50 : 200;
    default:
        return 1000;
    }
}

/* The argument for a parameter, borrowed, or NULL if the call lacks it. */
static PyObject *pyl_c_argument(PyFunctionObject *function, Py_ssize_t parameter, PyObject *const *items,
                                Py_ssize_t count, PyObject *names) {
    PyCodeObject *code = (PyCodeObject *)function->func_code;
    PyObject *name = PyTuple_GET_ITEM(code->co_localsplusnames, parameter), *defaults = function->func_defaults;
    if (parameter < count && parameter < code->co_argcount)
        return items[parameter];
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++) {
        if (PyUnicode_Compare(PyTuple_GET_ITEM(names, i), name) == 0)
            return items[count + i];
    }
    if (parameter >= code->co_argcount)
        return function->func_kwdefaults ? PyDict_GetItem(function->func_kwdefaults, name) : NULL;
    Py_ssize_t position = defaults ? parameter - code->co_argcount + PyTuple_GET_SIZE(defaults) : -1;
    return position < 0 ? NULL : PyTuple_GET_ITEM(defaults, position);
}

static PyObject *pyl_c_fused_call(PyObject *callable, PyObject *const *items, size_t flagged_count, PyObject *names) {
    PylFused *fused = (PylFused *)callable;
    Py_ssize_t entry_count = PyTuple_GET_SIZE(fused->entries), distances[entry_count], best = 0;
    PyObject **entries = ((PyTupleObject *)fused->entries)->ob_item, *first = PyTuple_GET_ITEM(entries[0], 1);
    Py_ssize_t count = PyVectorcall_NARGS(flagged_count), shift = fused->receiver != NULL;
    memset(distances, 0, sizeof distances);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(fused->choosers); i++) {
        Py_ssize_t parameter = pyl_c_number_at(fused->choosers, i);
        PyObject *argument = parameter < shift ? fused->receiver
                                               : pyl_c_argument((PyFunctionObject *)first, parameter, items - shift,
                                                                count + shift, names);
        Py_buffer buffer = {0};
        if (argument && !pyl_c_peek_buffer(argument, &buffer) && PyObject_CheckBuffer(argument) &&
            PyObject_GetBuffer(argument, &buffer, PyBUF_RECORDS_RO) < 0) {
            buffer = (Py_buffer){0};
            PyErr_Clear();
        }
        for (Py_ssize_t entry = 0; argument && entry < entry_count; entry++)
            distances[entry] +=
                pyl_c_distance(PyTuple_GET_ITEM(PyTuple_GET_ITEM(entries[entry], 2), i), argument, &buffer);
        PyBuffer_Release(&buffer);
    }
    for (Py_ssize_t entry = 1; entry < entry_count; entry++)
        best = distances[entry] < distances[best] ? entry : best;
    if (distances[best] >= PYL_NO_MATCH)
        return PyErr_Format(PyExc_TypeError, "No matching signature found");
    PyObject *function = PyTuple_GET_ITEM(entries[best], 1);
    if (!shift)
        return PyObject_Vectorcall(function, items, flagged_count, names);
    Py_ssize_t total = count + (names ? PyTuple_GET_SIZE(names) : 0);
    PyObject *with_receiver[16];
    if (total >= (Py_ssize_t)Py_ARRAY_LENGTH(with_receiver)) {
        PyObject *method = PyMethod_New(function, fused->receiver);
        PyObject *result = method ? PyObject_Vectorcall(method, items, flagged_count, names) : NULL;
        Py_XDECREF(method);
        return result;
    }
    with_receiver[0] = fused->receiver;
    for (Py_ssize_t i = 0; i < total; i++)
        with_receiver[i + 1] = items[i];
    return PyObject_Vectorcall(function, with_receiver, (size_t)count + 1, names);
}

static PyObject *pyl_c_fused_make(PyTypeObject *type, PyObject *entries, PyObject *choosers, PyObject *dict,
                                  PyObject *receiver) {
    PylFused *fused = (PylFused *)type->tp_alloc(type, 0);
    if (fused) {
        fused->call = pyl_c_fused_call;
        fused->entries = Py_NewRef(entries);
        fused->choosers = Py_NewRef(choosers);
        fused->dict = Py_NewRef(dict);
        fused->receiver = Py_XNewRef(receiver);
    }
    return (PyObject *)fused;
}

static PyObject *pyl_c_fused_bind(PylFused *fused, PyObject *instance, PyObject *owner) {
    if (fused->binds_class)
        instance = owner ? owner : (PyObject *)Py_TYPE(instance);
    if (!instance || instance == Py_None || fused->receiver)
        return Py_NewRef(fused);
    return pyl_c_fused_make(pyl_c_bound_fused_type, fused->entries, fused->choosers, fused->dict, instance);
}

static PyObject *pyl_c_fused_index(PylFused *fused, PyObject *index) {
    int is_tuple = PyTuple_Check(index);
    PyObject *key = PyUnicode_FromString("");
    for (Py_ssize_t i = 0; key && i < (is_tuple ? PyTuple_GET_SIZE(index) : 1); i++) {
        PyObject *part = is_tuple ? PyTuple_GET_ITEM(index, i) : index;
        PyObject *name = PyType_Check(part) ? PyType_GetName((PyTypeObject *)part) : PyObject_Str(part);
        Py_SETREF(key, name ? PyUnicode_FromFormat("%U%s%U", key, i ? "|" : "", name) : NULL);
        Py_XDECREF(name);
    }
    PyObject *signatures = key ? PyObject_GetAttrString((PyObject *)fused, "__signatures__") : NULL;
    PyObject *function = signatures ? PyObject_GetItem(signatures, key) : NULL;
    Py_XDECREF(signatures);
    Py_XDECREF(key);
    if (function && fused->receiver)
        Py_SETREF(function, PyMethod_New(function, fused->receiver));
    return function;
}

static PyObject *pyl_c_fused_reduce(PyObject *fused, PyObject *Py_UNUSED(nothing)) {
    return PyObject_GetAttrString(fused, "__qualname__");
}

/* An attribute of functions, as the first specialisation has it. */
static PyObject *pyl_c_fused_attribute(PyObject *fused, void *name) {
    return PyObject_GetAttrString(PyTuple_GET_ITEM(PyTuple_GET_ITEM(((PylFused *)fused)->entries, 0), 1),
                                  (const char *)name);
}

static int pyl_c_fused_traverse(PylFused *fused, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(fused));
    Py_VISIT(fused->entries);
    Py_VISIT(fused->dict);
    Py_VISIT(fused->receiver);
    return 0;
}

static void pyl_c_fused_dealloc(PylFused *fused) {
    PyTypeObject *type = Py_TYPE(fused);
    PyObject_GC_UnTrack(fused);
    if (fused->weak_references)
        PyObject_ClearWeakRefs((PyObject *)fused);
    Py_XDECREF(fused->entries);
    Py_XDECREF(fused->choosers);
    Py_XDECREF(fused->dict);
    Py_XDECREF(fused->receiver);
    type->tp_free(fused);
    Py_DECREF(type);
}

PYL_API PyObject *pyl_c_fused_new(PyObject *entries, PyObject *choosers) {
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(PylFused, call), READONLY, NULL},
        {"__dictoffset__", T_PYSSIZET, offsetof(PylFused, dict), READONLY, NULL},
        {"__weaklistoffset__", T_PYSSIZET, offsetof(PylFused, weak_references), READONLY, NULL},
        {"__dict__", T_OBJECT, offsetof(PylFused, dict), READONLY, NULL},
        {"__self__", T_OBJECT_EX, offsetof(PylFused, receiver), READONLY, NULL},
        {0},
    };
    static PyGetSetDef attributes[] = {
        {"__annotations__", pyl_c_fused_attribute, NULL, NULL, (void *)"__annotations__"},
        {"__closure__", pyl_c_fused_attribute, NULL, NULL, (void *)"__closure__"},
        {"__code__", pyl_c_fused_attribute, NULL, NULL, (void *)"__code__"},
        {"__globals__", pyl_c_fused_attribute, NULL, NULL, (void *)"__globals__"},
        {"__kwdefaults__", pyl_c_fused_attribute, NULL, NULL, (void *)"__kwdefaults__"},
        {0},
    };
    static PyMethodDef methods[] = {{"__reduce__", pyl_c_fused_reduce, METH_NOARGS, NULL}, {0}};
    static PyType_Slot slots[] = {
        {Py_tp_call, (void *)PyVectorcall_Call},
        {Py_tp_descr_get, (void *)pyl_c_fused_bind},
        {Py_mp_subscript, (void *)pyl_c_fused_index},
        {Py_tp_traverse, (void *)pyl_c_fused_traverse},
        {Py_tp_dealloc, (void *)pyl_c_fused_dealloc},
        {Py_tp_members, members},
        {Py_tp_getset, attributes},
        {Py_tp_methods, methods},
        {0, NULL},
    };
    static PyType_Spec specification = {"pyrolith.fused_function", sizeof(PylFused), 0,
                                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL |
                                            Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                                        slots};
    if (!pyl_c_bound_fused_type && !(pyl_c_bound_fused_type = (PyTypeObject *)PyType_FromSpec(&specification)))
        return NULL;
    specification.flags |= Py_TPFLAGS_METHOD_DESCRIPTOR;
    if (!pyl_c_unbound_fused_type && !(pyl_c_unbound_fused_type = (PyTypeObject *)PyType_FromSpec(&specification)))
        return NULL;
    PyFunctionObject *first = (PyFunctionObject *)PyTuple_GET_ITEM(PyTuple_GET_ITEM(entries, 0), 1);
    PyObject *signatures = PyDict_New();
    for (Py_ssize_t i = 0; signatures && i < PyTuple_GET_SIZE(entries); i++) {
        PyObject *entry = PyTuple_GET_ITEM(entries, i);
        if (PyDict_SetItem(signatures, PyTuple_GET_ITEM(entry, 0), PyTuple_GET_ITEM(entry, 1)) < 0)
            Py_CLEAR(signatures);
    }
    PyObject *dict = Py_BuildValue("{sNsOsOsOsOsOsO}", "__signatures__", signatures, "__name__", first->func_name,
                                   "__qualname__", first->func_qualname, "__doc__", first->func_doc, "__module__",
                                   first->func_module ? first->func_module : Py_None, "__defaults__",
                                   first->func_defaults ? first->func_defaults : Py_None, "__wrapped__", first);
    PyObject *fused = dict ? pyl_c_fused_make(pyl_c_unbound_fused_type, entries, choosers, dict, NULL) : NULL;
    Py_XDECREF(dict);
    return fused;
}

PYL_API PyObject *pyl_c_fused_for_class(PyObject *unbound) {
    PylFused *fused = (PylFused *)unbound;
    PyObject *method = pyl_c_fused_make(pyl_c_bound_fused_type, fused->entries, fused->choosers, fused->dict, NULL);
    if (method)
        ((PylFused *)method)->binds_class = 1;
    return method;
}
