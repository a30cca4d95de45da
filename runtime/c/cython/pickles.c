/* Automatic pickling of extension types, in the form that Cython writes and reads.
 *
 * A pickle calls the global `__pyx_unpickle_NAME(type, checksum, state)`. The state is a tuple of the C attributes,
 * sorted by name, and then the `__dict__` if that has anything. Where it may lead back to the instance, None is passed
 * and `__setstate__` gets the state afterwards.
 *
 * Release 0.1 called `copyreg.__newobj__` and gave `__setstate__` (C attributes by name, `__dict__` or None). */

typedef struct PylPickling {
    PyTypeObject *type;
    PyObject
        *attributes; /* The sorted (name, holds an object, place among the values), or a str: why there are none. */
    PyObject *(*get)(PyObject *self);
    int (*set)(PyObject *self, PyObject **values);
    PyObject *unpickle;
    PyMethodDef definition;
    long checksums[3]; /* Each is 0 until it is needed. */
    PyObject *awaited; /* The addresses of the instances that `unpickle` has made, and whose state is yet to come. */
} PylPickling;

#define PYL_C_ATTRIBUTE(pickling, index) PyList_GET_ITEM((pickling)->attributes, index)

PYL_COLD PyObject *pyl_c_pickled_names(PylPickling *pickling, const char *separator) {
    PyObject *text = PyUnicode_FromString("");
    for (Py_ssize_t i = 0; text && i < PyList_GET_SIZE(pickling->attributes); i++) {
        PyObject *name = PyTuple_GET_ITEM(PYL_C_ATTRIBUTE(pickling, i), 0);
        Py_SETREF(text, PyUnicode_FromFormat("%U%s%U", text, i ? separator : "", name));
    }
    return text;
}

/* The first 28 bits of a hash of the names. Cython writes the first kind, and its older releases wrote the others. */
PYL_OUTLINE long pyl_c_pickle_checksum(PylPickling *pickling, int kind) {
    if (pickling->checksums[kind])
        return pickling->checksums[kind];
    PyObject *names = pyl_c_pickled_names(pickling, " ");
    PyObject *arguments = names ? Py_BuildValue("(N)", PyUnicode_AsUTF8String(names)) : NULL;
    PyObject *keywords = arguments ? Py_BuildValue("{sO}", "usedforsecurity", Py_False) : NULL;
    PyObject *hash = keywords ? pyl_c_import_foreign("hashlib", (const char *[]){"sha256", "sha1", "md5"}[kind]) : NULL;
    if (hash)
        Py_SETREF(hash, PyObject_Call(hash, arguments, keywords));
    PyObject *digest = hash ? PyObject_CallMethod(hash, "digest", NULL) : NULL;
    const unsigned char *bytes = digest ? (unsigned char *)PyBytes_AsString(digest) : NULL;
    if (bytes)
        pickling->checksums[kind] = (long)bytes[0] << 20 | bytes[1] << 12 | bytes[2] << 4 | bytes[3] >> 4;
    PyObject *parts[] = {names, arguments, keywords, hash, digest};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(parts); i++)
        Py_XDECREF(parts[i]);
    return bytes ? pickling->checksums[kind] : -1;
}

static int pyl_c_pickle_check(PylPickling *pickling, long checksum) {
    for (int kind = 0; kind < 3; kind++) {
        long own = pyl_c_pickle_checksum(pickling, kind);
        if (own < 0 || own == checksum)
            return own < 0 ? -1 : 0;
    }
    PyObject *names = pyl_c_pickled_names(pickling, ", "),
             *error = names ? pyl_c_import_foreign("pickle", "PickleError") : NULL;
    long *own = pickling->checksums;
    if (error)
        PyErr_Format(error, "Incompatible checksums (0x%x vs (0x%x, 0x%x, 0x%x) = (%U))", (int)checksum, (int)own[0],
                     (int)own[1], (int)own[2], names);
    Py_XDECREF(names);
    Py_XDECREF(error);
    return -1;
}

/* The two forms of state can look alike only for these. Gives whether the instance was awaited, or -1. */
static int pyl_c_pickle_await(PylPickling *pickling, PyObject *self, int is_awaited) {
    Py_ssize_t count = PyList_GET_SIZE(pickling->attributes);
    if (count < 1 || count > 2)
        return 0;
    PyObject *address = PyLong_FromVoidPtr(self);
    int status = !address ? -1 : (is_awaited ? PySet_Add : PySet_Discard)(pickling->awaited, address);
    Py_XDECREF(address);
    return status;
}

static int pyl_c_pickle_update_dict(PyObject *self, PyObject *members) {
    int has_members = PyObject_IsTrue(members);
    PyObject *dict = has_members > 0 ? PyObject_GenericGetDict(self, NULL) : NULL;
    int status = dict ? pyl_status_of(PyObject_CallMethod(dict, "update", "(O)", members)) : -(has_members != 0);
    Py_XDECREF(dict);
    return status;
}

static int pyl_c_pickle_restore(PylPickling *pickling, PyObject *self, PyObject *state) {
    Py_ssize_t count = PyList_GET_SIZE(pickling->attributes);
    if (!PyTuple_Check(state))
        return pyl_c_fail(PyExc_TypeError, "Expected tuple, got %s", Py_TYPE(state)->tp_name);
    if (PyTuple_GET_SIZE(state) < count)
        return pyl_c_fail(PyExc_IndexError, "tuple index out of range");
    PyObject *values[count + 1];
    for (Py_ssize_t i = 0; i < count; i++)
        values[pyl_c_number_at(PYL_C_ATTRIBUTE(pickling, i), 2)] = PyTuple_GET_ITEM(state, i);
    if (pickling->set(self, values) < 0)
        return -1;
    return PyTuple_GET_SIZE(state) > count ? pyl_c_pickle_update_dict(self, PyTuple_GET_ITEM(state, count)) : 0;
}

/* Gives a state of release 0.1 in today's form, and any other as it is. */
static PyObject *pyl_c_pickle_upgrade(PylPickling *pickling, PyObject *state) {
    Py_ssize_t count = PyList_GET_SIZE(pickling->attributes);
    if (!PyTuple_CheckExact(state) || PyTuple_GET_SIZE(state) != 2)
        return Py_NewRef(state);
    PyObject *named = PyTuple_GET_ITEM(state, 0), *members = PyTuple_GET_ITEM(state, 1);
    if (!PyDict_CheckExact(named) || !(members == Py_None || PyDict_Check(members)))
        return Py_NewRef(state);
    PyObject *upgraded = PyTuple_New(count + 1);
    int fits = PyDict_GET_SIZE(named) == count;
    for (Py_ssize_t i = 0; upgraded && i <= count; i++) {
        PyObject *value =
            i < count ? PyDict_GetItem(named, PyTuple_GET_ITEM(PYL_C_ATTRIBUTE(pickling, i), 0)) : members;
        fits &= value != NULL;
        PyTuple_SET_ITEM(upgraded, i, pyl_c_object_or_none(value));
    }
    if (upgraded && !fits && (count == 1 || count == 2))
        Py_SETREF(upgraded, Py_NewRef(state));
    else if (upgraded && !fits)
        Py_SETREF(upgraded, PyErr_Format(PyExc_ValueError, "this pickle of %s has other attributes than the class",
                                         pickling->type->tp_name));
    return upgraded;
}

static PyObject *pyl_c_unpickle(PyObject *holder, PyObject *arguments) {
    PylPickling *pickling = *(PylPickling **)PyModule_GetState(holder);
    PyObject *type, *state;
    long checksum;
    if (!PyArg_ParseTuple(arguments, "OlO", &type, &checksum, &state) || pyl_c_pickle_check(pickling, checksum) < 0)
        return NULL;
    PyObject *self = PyObject_CallMethodOneArg((PyObject *)pickling->type, PYL_NAME(__new__), type);
    if (self &&
        (pyl_c_expect_type(self, pickling->type, 0, 0, "") < 0 ||
         (state == Py_None ? pyl_c_pickle_await(pickling, self, 1) : pyl_c_pickle_restore(pickling, self, state)) < 0))
        Py_CLEAR(self);
    return self;
}

/* Gives NULL with an exception unless `self` is an instance that can be pickled. */
static PylPickling *pyl_c_pickling_for(PyObject *capsule, PyObject *self) {
    PylPickling *pickling = (PylPickling *)PyCapsule_GetPointer(capsule, NULL);
    if (!pickling->get)
        return PyErr_SetObject(PyExc_TypeError, pickling->attributes), (PylPickling *)NULL;
    return pyl_c_expect_type(self, pickling->type, 0, 0, "self") < 0 ? NULL : pickling;
}

static PyObject *pyl_c_setstate(PyObject *capsule, PyObject *arguments) {
    PyObject *self, *state;
    if (!PyArg_ParseTuple(arguments, "OO:__setstate__", &self, &state))
        return NULL;
    PylPickling *pickling = pyl_c_pickling_for(capsule, self);
    int status = pickling ? pyl_c_pickle_await(pickling, self, 0) : -1;
    /* Release 0.1 left a class with a builtin base to `object.__reduce_ex__`, whose state is the `__dict__`. */
    if (status == 0 && PyDict_Check(state))
        return pyl_c_pickle_update_dict(self, state) < 0 ? NULL : Py_NewRef(Py_None);
    state = status < 0 ? NULL : status ? Py_NewRef(state) : pyl_c_pickle_upgrade(pickling, state);
    status = state ? pyl_c_pickle_restore(pickling, self, state) : -1;
    Py_XDECREF(state);
    return status < 0 ? NULL : Py_NewRef(Py_None);
}

/* Sets `may_cycle` if the state holds any object that could lead back to the instance. */
static PyObject *pyl_c_pickle_state(PylPickling *pickling, PyObject *self, int *may_cycle) {
    Py_ssize_t count = PyList_GET_SIZE(pickling->attributes);
    PyObject *values = pickling->get(self), *dict = NULL, *state = NULL;
    if (values && pyl_get_optional_attr(self, PYL_NAME(__dict__), &dict) >= 0 &&
        (*may_cycle = dict ? PyObject_IsTrue(dict) : 0) >= 0 && (state = PyTuple_New(count + *may_cycle))) {
        if (*may_cycle)
            PyTuple_SET_ITEM(state, count, Py_NewRef(dict));
        for (Py_ssize_t i = 0; i < count; i++) {
            PyObject *attribute = PYL_C_ATTRIBUTE(pickling, i),
                     *value = PyTuple_GET_ITEM(values, pyl_c_number_at(attribute, 2));
            PyTuple_SET_ITEM(state, i, Py_NewRef(value));
            *may_cycle |= PyTuple_GET_ITEM(attribute, 1) == Py_True && value != Py_None;
        }
    }
    Py_XDECREF(values);
    Py_XDECREF(dict);
    return state;
}

/* Cython loses what a builtin base holds. These forms keep it, and Cython loads them too. */
PYL_COLD PyObject *pyl_c_reduce_with_base(PyObject *self, PyObject *make, PyObject *arguments, PyObject *state) {
    if (PyList_Check(self))
        return Py_BuildValue("OOON", make, arguments, state, PyObject_GetIter(self));
    if (PyDict_Check(self)) {
        PyObject *items = PyObject_CallMethod(self, "items", NULL);
        PyObject *result =
            items ? Py_BuildValue("OOOON", make, arguments, state, Py_None, PyObject_GetIter(items)) : NULL;
        Py_XDECREF(items);
        return result;
    }
    PyObject *value = PyObject_CallMethod(self, "__getnewargs__", NULL);
    PyObject *type = value ? PyTuple_Pack(1, Py_TYPE(self)) : NULL, *all = type ? PySequence_Concat(type, value) : NULL;
    PyObject *result = all ? Py_BuildValue("NOO", pyl_c_import_foreign("copyreg", "__newobj__"), all, state) : NULL;
    Py_XDECREF(value);
    Py_XDECREF(type);
    Py_XDECREF(all);
    return result;
}

static PyObject *pyl_c_reduce(PyObject *capsule, PyObject *self) {
    PylPickling *pickling = pyl_c_pickling_for(capsule, self);
    long checksum = pickling ? pyl_c_pickle_checksum(pickling, 0) : -1;
    int is_late = 0;
    PyObject *state = checksum < 0 ? NULL : pyl_c_pickle_state(pickling, self, &is_late);
    if (!state)
        return NULL;
    int is_value = PyLong_Check(self) || PyFloat_Check(self) || PyComplex_Check(self) || PyUnicode_Check(self) ||
                   PyBytes_Check(self) || PyTuple_Check(self);
    PyObject *arguments = Py_BuildValue("OlO", Py_TYPE(self), checksum, is_late ? Py_None : state), *result = NULL;
    if (arguments && (is_value || PyList_Check(self) || PyDict_Check(self)))
        result = pyl_c_reduce_with_base(self, pickling->unpickle, arguments, is_late || is_value ? state : Py_None);
    else if (arguments)
        result = PyTuple_Pack(is_late ? 3 : 2, pickling->unpickle, arguments, state);
    Py_XDECREF(arguments);
    Py_DECREF(state);
    return result;
}

/* A builtin pickles by its name only if its `self` is a module, so each gets a module of its own. */
PYL_COLD int pyl_c_publish_unpickle(PylPickling *pickling, PyObject *globals) {
    static PyModuleDef definition = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "pyrolith", .m_size = sizeof pickling};
    PyObject *own = ((PyHeapTypeObject *)pickling->type)->ht_name;
    PyObject *encoded = PyUnicode_AsEncodedString(own, PyUnicode_IS_ASCII(own) ? "ascii" : "punycode", NULL);
    PyObject *name = encoded ? PyBytes_FromFormat("__pyx_unpickle_%s", PyBytes_AS_STRING(encoded)) : NULL;
    PyObject *holder = name ? PyModule_Create(&definition) : NULL;
    Py_XDECREF(encoded);
    if (!holder)
        return Py_XDECREF(name), -1;
    /* The definition keeps the name for ever. */
    char *text = PyBytes_AS_STRING(name);
    for (char *hyphen; (hyphen = strchr(text, '-'));)
        *hyphen = '_';
    *(PylPickling **)PyModule_GetState(holder) = pickling;
    pickling->definition = (PyMethodDef){text, pyl_c_unpickle, METH_VARARGS, NULL};
    pickling->unpickle = PyCFunction_NewEx(&pickling->definition, holder, PyDict_GetItem(globals, PYL_NAME(__name__)));
    Py_DECREF(holder);
    return pickling->unpickle ? PyDict_SetItemString(globals, text, pickling->unpickle) : -1;
}

PYL_API int pyl_c_class_pickle(PylClass *record, PyObject *attributes, void *get, void *set) {
    PylPickling *pickling = record->pickling = (PylPickling *)PyMem_RawCalloc(1, sizeof *pickling);
    if (!pickling)
        return PyErr_NoMemory(), -1;
    pickling->type = record->type;
    if (!get)
        return pickling->attributes = Py_NewRef(attributes), 0;
    pickling->get = (PyObject * (*)(PyObject *)) get;
    pickling->set = (int (*)(PyObject *, PyObject **))set;
    if (!(pickling->awaited = PySet_New(NULL)) || !(pickling->attributes = PyList_New(PyTuple_GET_SIZE(attributes))))
        return -1;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(attributes); i++) {
        PyObject *pair = PyTuple_GET_ITEM(attributes, i);
        if (!(PYL_C_ATTRIBUTE(pickling, i) =
                  Py_BuildValue("OOn", PyTuple_GET_ITEM(pair, 0), PyTuple_GET_ITEM(pair, 1), i)))
            return -1;
    }
    return PyList_Sort(pickling->attributes) < 0 ? -1 : pyl_c_publish_unpickle(pickling, record->globals);
}

/* Whether the class has nothing of that name but what `object` has, or what was made for a base of its own. */
PYL_COLD int pyl_c_is_automatic(PyTypeObject *type, const char *name, const char *automatic_name) {
    PyObject *key = PyUnicode_InternFromString(name), *found = key ? _PyType_Lookup(type, key) : NULL;
    int is_automatic = key && found == _PyType_Lookup(&PyBaseObject_Type, key);
    PyObject *own = found && !is_automatic && automatic_name ? PyObject_GetAttr(found, PYL_NAME(__name__)) : NULL;
    is_automatic |= own && PyUnicode_Check(own) && PyUnicode_CompareWithASCIIString(own, automatic_name) == 0;
    PyErr_Clear();
    Py_XDECREF(own);
    Py_XDECREF(key);
    return is_automatic;
}

/* Once the type's dict is filled. Each method has Cython's name, and pickle's too unless the user has taken that. */
PYL_COLD int pyl_c_class_set_reduce(PylClass *record) {
    static PyMethodDef definitions[] = {{"__reduce_cython__", pyl_c_reduce, METH_O, NULL},
                                        {"__setstate_cython__", pyl_c_setstate, METH_VARARGS, NULL}};
    int replaces = record->pickling && pyl_c_is_automatic(record->type, "__getstate__", NULL) &&
                   pyl_c_is_automatic(record->type, "__reduce_ex__", NULL);
    for (int i = 0; record->pickling && i < 2; i++) {
        const char *name = i ? "__setstate__" : "__reduce__";
        replaces = replaces && pyl_c_is_automatic(record->type, name, definitions[i].ml_name);
        PyObject *method = pyl_c_method_new(&definitions[i], PyCapsule_New(record->pickling, NULL, NULL));
        if (pyl_c_class_set(record, definitions[i].ml_name, method) < 0 ||
            (replaces && pyl_c_class_set(record, name, Py_NewRef(method)) < 0))
            return -1;
    }
    return 0;
}
