/* The `class` statement of an extension type, which binds its names in the type that is there already. */

/* The Python classes that follow its first base exist only once its statement runs. */
PYL_COLD int pyl_c_class_add_bases(PylClass *record, PyObject *bases) {
    PyObject *first = PyTuple_Pack(1, record->base), *all = first ? PySequence_Concat(first, bases) : NULL;
    Py_XDECREF(first);
    for (Py_ssize_t i = 0; all && i < PyTuple_GET_SIZE(bases); i++) {
        PyTypeObject *base = (PyTypeObject *)PyTuple_GET_ITEM(bases, i);
        if (PyType_Check(base) && (base->tp_dictoffset || base->tp_flags & Py_TPFLAGS_MANAGED_DICT) &&
            !record->type->tp_dictoffset) {
            pyl_c_fail(PyExc_TypeError, "%s needs 'cdef dict __dict__', since its base %s has a __dict__",
                       record->type->tp_name, base->tp_name);
            Py_CLEAR(all);
        }
    }
    return pyl_c_class_set(record, "__bases__", all);
}

PYL_COLD int pyl_c_class_finish(PylClass *record) {
    PyTypeObject *type = record->type;
    int status = pyl_c_class_set_reduce(record) < 0 ? -1 : pyl_c_class_wrap_specials(record);
    PyObject *initializer = _PyType_Lookup(type, PYL_NAME(__init__)), *cinit = record->python_cinit.function;
    int has_init = PyFunction_Check(initializer);
    /* A class of Python's among the bases could get another `__init__`. */
    int is_plain = has_init ? PyTuple_GET_SIZE(type->tp_bases) == 1 || PyDict_GetItemString(type->tp_dict, "__init__")
                            : type->tp_init == PyBaseObject_Type.tp_init;
    PylClass *parent = record->parent;
    int has_plain_base = !parent || (parent->call && parent->type->tp_vectorcall == parent->call &&
                                     PyTuple_GET_SIZE(parent->type->tp_bases) == 1);
    if (is_plain && has_plain_base && (!cinit || PyFunction_Check(cinit))) {
        record->python_init = pyl_c_method_of(has_init ? Py_NewRef(initializer) : NULL);
        type->tp_vectorcall = record->call;
    }
    return status;
}

/* Tells a descriptor its owner and its name, as `type` does. */
PYL_COLD int pyl_c_class_name_member(PyTypeObject *type, PyObject *name, PyObject *member) {
    PyObject *kind = (PyObject *)Py_TYPE(member);
    if (PyFunction_Check(member) || !PyObject_HasAttrString(kind, "__set_name__"))
        return 0;
    return pyl_status_of(PyObject_CallMethod(kind, "__set_name__", "OOO", member, type, name));
}

/* The method for a slot that every object has shows the slot's docstring, unless it has its own. */
PYL_COLD int pyl_c_class_document_slot(PyObject *name, PyObject *member) {
    PyObject *slot = PyFunction_Check(member) ? _PyType_Lookup(&PyBaseObject_Type, name) : NULL;
    if (!slot || !Py_IS_TYPE(slot, &PyWrapperDescr_Type) || ((PyFunctionObject *)member)->func_doc != Py_None)
        return 0;
    PyObject *docstring = PyObject_GetAttrString(slot, "__doc__");
    if (docstring)
        Py_SETREF(((PyFunctionObject *)member)->func_doc, docstring);
    return docstring ? 0 : -1;
}

/* Cython does not count the first parameter of such a method when it words an error. */
PYL_COLD void pyl_c_class_note_method(PyObject *member) {
    if (Py_IS_TYPE(member, &PyClassMethod_Type))
        member = ((PylWrapper *)member)->function;
    PylEntry *entry = member && PyFunction_Check(member) ? pyl_direct_entry(member) : NULL;
    if (entry && entry->is_frameless && PyUnicode_FindChar(entry->code->co_qualname, '.', 0, PY_SSIZE_T_MAX, 1) >= 0)
        entry->has_receiver = entry->code->co_argcount > 0;
}

/* Both the metaclass and the namespace of the statement. */
typedef struct {
    PyDictObject members;
    PylClass *record;
    int is_ordered;
    int is_early; /* It runs before the module's body, and the class's real statement is yet to come. */
} PylClassBody;

PYL_COLD int pyl_c_class_bind(PylClassBody *body, PyObject *key, const char *text, PyObject *value) {
    static const char *const dropped[] = {"__qualname__", "__firstlineno__", "__static_attributes__"};
    static const char *const aliases[][2] = {{"__nonzero__", "__bool__"}, {"__long__", "__int__"}};
    PylClass *record = body->record;
    PyTypeObject *type = record->type;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(dropped); i++) {
        if (strcmp(text, dropped[i]) == 0 && !pyl_c_is_property(value))
            return 0;
    }
    for (size_t i = 0; i < Py_ARRAY_LENGTH(aliases); i++) {
        if (strcmp(text, aliases[i][0]) == 0 && !PyDict_GetItemString((PyObject *)body, aliases[i][1]))
            text = aliases[i][1];
    }
    if (pyl_c_class_document_slot(key, value) < 0)
        return -1;
    pyl_c_class_note_method(value);
    /* Every class body starts by taking the module's present name. */
    if (strcmp(text, "__module__") == 0 && value == PyDict_GetItem(record->globals, PYL_NAME(__name__)) &&
        PyUnicode_CheckExact(PyDict_GetItem(type->tp_dict, key)) && PyDict_SetItem(type->tp_dict, key, value) < 0)
        return -1;
    if (strcmp(text, "__classcell__") == 0)
        return PyCell_Set(value, (PyObject *)type);
    if (strcmp(text, "__classdictcell__") == 0)
        return PyCell_Set(value, type->tp_dict);
    if (strcmp(text, "__cinit__") == 0)
        return record->python_cinit = pyl_c_method_of(Py_NewRef(value)), 0;
    int takes_class = PyFunction_Check(value) && !strcmp(text, "__class_getitem__");
    if (pyl_c_class_set(record, text, takes_class ? PyClassMethod_New(value) : pyl_c_member_for(type, key, value)) < 0)
        return -1;
    return pyl_c_class_name_member(type, key, value);
}

/* As in Cython, the type has each name as soon as the body binds it. */
static int pyl_c_class_body_assign(PylClassBody *body, PyObject *key, PyObject *value) {
    const char *text = PyUnicode_AsUTF8(key);
    if (!text || PyDict_Type.tp_as_mapping->mp_ass_subscript((PyObject *)body, key, value) < 0)
        return -1;
    if (value)
        return pyl_c_class_bind(body, key, text, value);
    PyTypeObject *type = body->record->type;
    return PyDict_GetItem(type->tp_dict, key) ? pyl_c_class_change(type, text, NULL) : 0;
}

static PyObject *pyl_c_class_body_prepare(PylClassBody *body, PyObject *arguments) {
    PyObject *name, *bases;
    if (!PyArg_ParseTuple(arguments, "OO!", &name, &PyTuple_Type, &bases) ||
        (PyTuple_GET_SIZE(bases) && pyl_c_class_add_bases(body->record, bases) < 0))
        return NULL;
    return Py_NewRef(body);
}

static PyObject *pyl_c_class_body_end(PylClassBody *body, PyObject *Py_UNUSED(items), PyObject *Py_UNUSED(options)) {
    PylClass *record = body->record;
    int is_unhashable =
        PyDict_GetItemString((PyObject *)body, "__eq__") && !PyDict_GetItemString(record->type->tp_dict, "__hash__");
    if ((is_unhashable && pyl_c_class_set(record, "__hash__", Py_NewRef(Py_None)) < 0) ||
        pyl_c_class_set_slots(record) < 0 || (body->is_ordered && pyl_c_class_complete_order(record) < 0) ||
        (!body->is_early && pyl_c_class_finish(record) < 0))
        return NULL;
    return Py_NewRef(record->type);
}

PYL_API PyObject *pyl_c_class_filler(PylClass *record, int is_ordered, int is_early) {
    static PyMethodDef methods[] = {{"__prepare__", PYL_METHOD(pyl_c_class_body_prepare), METH_VARARGS, NULL}, {0}};
    static PyType_Slot slots[] = {
        {Py_mp_ass_subscript, (void *)pyl_c_class_body_assign},
        {Py_tp_call, (void *)pyl_c_class_body_end},
        {Py_tp_methods, methods},
        {0, NULL},
    };
    static PyType_Spec specification = {
        "pyrolith.class_body", sizeof(PylClassBody), 0,
        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION | Py_TPFLAGS_IMMUTABLETYPE, slots};
    static PyTypeObject *type;
    if (!type && !(type = (PyTypeObject *)PyType_FromSpecWithBases(&specification, (PyObject *)&PyDict_Type)))
        return NULL;
    PylClassBody *body = (PylClassBody *)PyDict_Type.tp_new(type, pyl.empty_tuple, NULL);
    if (body) {
        body->record = record;
        body->is_ordered = is_ordered;
        body->is_early = is_early;
    }
    return (PyObject *)body;
}
