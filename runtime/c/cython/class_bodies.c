/* The `class` statement of an extension type, which moves its namespace into the type that is there already. */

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
    int status = pyl_c_class_set_slots(record) < 0 ? -1 : pyl_c_class_set_reduce(record);
    if (status == 0 && record->is_ordered)
        status = pyl_c_class_complete_order(record);
    if (status == 0)
        status = pyl_c_class_wrap_specials(record);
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

/* Tells each descriptor its owner and its name, as `type` does. */
PYL_COLD int pyl_c_class_name_members(PyTypeObject *type, PyObject *members) {
    PyObject *key, *value;
    int status = 0;
    for (Py_ssize_t position = 0; status == 0 && PyDict_Next(members, &position, &key, &value);) {
        if (PyObject_HasAttrString((PyObject *)Py_TYPE(value), "__set_name__"))
            status =
                pyl_status_of(PyObject_CallMethod((PyObject *)Py_TYPE(value), "__set_name__", "OOO", value, type, key));
    }
    return status;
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

static PyObject *pyl_c_class_fill(PyObject *capsule, PyObject *arguments) {
    static const char *const dropped[] = {"__qualname__", "__firstlineno__", "__static_attributes__"};
    static const char *const aliases[][2] = {{"__nonzero__", "__bool__"}, {"__long__", "__int__"}};
    PylClass *record = (PylClass *)PyCapsule_GetPointer(capsule, NULL);
    PyObject *name, *bases, *members, *key, *value;
    if (!PyArg_ParseTuple(arguments, "OOO!", &name, &bases, &PyDict_Type, &members))
        return NULL;
    if (PyObject_IsTrue(bases) && pyl_c_class_add_bases(record, bases) < 0)
        return NULL;
    for (Py_ssize_t position = 0; PyDict_Next(members, &position, &key, &value);) {
        const char *text = PyUnicode_AsUTF8(key);
        int status = text ? pyl_c_class_document_slot(key, value) : -1, is_dropped = 0;
        for (size_t i = 0; text && i < Py_ARRAY_LENGTH(dropped); i++)
            is_dropped |= strcmp(text, dropped[i]) == 0 && !pyl_c_is_property(value);
        for (size_t i = 0; text && i < Py_ARRAY_LENGTH(aliases); i++) {
            if (strcmp(text, aliases[i][0]) == 0 && !PyDict_GetItemString(members, aliases[i][1]))
                text = aliases[i][1];
        }
        pyl_c_class_note_method(value);
        /* Every class body starts by taking the module's present name. */
        if (text && strcmp(text, "__module__") == 0 && value == PyDict_GetItem(record->globals, PYL_NAME(__name__)) &&
            PyUnicode_CheckExact(PyDict_GetItem(record->type->tp_dict, key))) {
            if (PyDict_SetItem(record->type->tp_dict, key, value) < 0)
                return NULL;
        }
        if (status < 0 || is_dropped) {
        } else if (strcmp(text, "__classcell__") == 0) {
            status = PyCell_Set(value, (PyObject *)record->type);
        } else if (strcmp(text, "__classdictcell__") == 0) {
            status = PyCell_Set(value, record->type->tp_dict);
        } else if (strcmp(text, ".docstring") == 0) {
            status = pyl_c_class_set(record, "__doc__", Py_NewRef(value));
        } else if (strcmp(text, "__cinit__") == 0) {
            record->python_cinit = pyl_c_method_of(Py_NewRef(value));
        } else if (PyFunction_Check(value) && !strcmp(text, "__class_getitem__")) {
            status = pyl_c_class_set(record, text, PyClassMethod_New(value));
        } else {
            status = pyl_c_class_set(record, text, pyl_c_member_for(record->type, key, value));
        }
        if (status < 0)
            return NULL;
    }
    if (PyDict_GetItemString(members, "__eq__") && !PyDict_GetItemString(record->type->tp_dict, "__hash__") &&
        pyl_c_class_set(record, "__hash__", Py_NewRef(Py_None)) < 0)
        return NULL;
    if (pyl_c_class_name_members(record->type, members) < 0)
        return NULL;
    int status = record->is_early ? pyl_c_class_set_slots(record) : pyl_c_class_finish(record);
    return status < 0 ? NULL : Py_NewRef(record->type);
}

PYL_API PyObject *pyl_c_class_filler(PylClass *record, int is_ordered, int is_early) {
    static PyMethodDef definition = {"fill_class", pyl_c_class_fill, METH_VARARGS, NULL};
    record->is_ordered = is_ordered;
    record->is_early = is_early;
    PyObject *capsule = PyCapsule_New(record, NULL, NULL);
    PyObject *filler = capsule ? PyCFunction_New(&definition, capsule) : NULL;
    Py_XDECREF(capsule);
    return filler;
}
