/* The special methods of an extension type that have a slot of their own. As in Cython the type's dict then holds the
 * wrapper of that slot, so a subclass that is written in Python inherits the slot too. */

/* clang-format off */
/* Each has a builtin type with a wrapper of the same kind. */
#define PYL_C_SPECIALS(X) \
    X(bool, PyLong_Type) X(call, PyType_Type) X(contains, PyTuple_Type) X(get, PyFunction_Type) \
    X(getitem, PyTuple_Type) X(hash, PyTuple_Type) X(iter, PyTuple_Type) X(len, PyTuple_Type) X(next, PyGen_Type) \
    X(richcmp, PyTuple_Type) X(setitem, PyList_Type) X(delitem, PyList_Type)
/* clang-format on */

#define PYL_C_SPECIAL_NUMBER(name, model) PYL_C_SPECIAL_##name,
enum { PYL_C_SPECIALS(PYL_C_SPECIAL_NUMBER) PYL_C_SPECIAL_COUNT };

typedef struct PylSpecial {
    PylMethod method;
    void *slot;
    struct wrapperbase wrapper; /* A copy, which has the method's docstring. */
} PylSpecial;

#define PYL_C_RUN(number, ...)                                                                                         \
    __extension__({                                                                                                    \
        PyObject *arguments[] = {__VA_ARGS__};                                                                         \
        pyl_c_run(&record->specials[number].method, arguments, sizeof arguments / sizeof *arguments);                  \
    })

PYL_API int pyl_c_special_slot(PylClass *record, int method, void *slot) {
    if (!record->specials &&
        !(record->specials = (PylSpecial *)PyMem_RawCalloc(PYL_C_SPECIAL_COUNT, sizeof(PylSpecial))))
        return PyErr_NoMemory(), -1;
    record->specials[method].slot = slot;
    if (method == PYL_C_SPECIAL_setitem)
        record->specials[PYL_C_SPECIAL_delitem].slot = slot;
    return 0;
}

/* Steals the result. */
PYL_INLINE int pyl_c_truth_of(PyObject *result) {
    int truth = !result ? -1 : result == Py_True ? 1 : result == Py_False ? 0 : PyObject_IsTrue(result);
    Py_XDECREF(result);
    return truth;
}

PYL_API int pyl_c_special_bool(PylClass *record, PyObject *self) {
    return pyl_c_truth_of(PYL_C_RUN(PYL_C_SPECIAL_bool, self));
}

PYL_API PyObject *pyl_c_special_call(PylClass *record, PyObject *self, PyObject *arguments, PyObject *keywords) {
    return pyl_c_run_on(&record->specials[PYL_C_SPECIAL_call].method, self, arguments, keywords);
}

PYL_API int pyl_c_special_contains(PylClass *record, PyObject *self, PyObject *item) {
    return pyl_c_truth_of(PYL_C_RUN(PYL_C_SPECIAL_contains, self, item));
}

PYL_API PyObject *pyl_c_special_get(PylClass *record, PyObject *self, PyObject *instance, PyObject *owner) {
    return PYL_C_RUN(PYL_C_SPECIAL_get, self, instance ? instance : Py_None, owner ? owner : Py_None);
}

PYL_API PyObject *pyl_c_special_get_item(PylClass *record, PyObject *self, PyObject *key) {
    return PYL_C_RUN(PYL_C_SPECIAL_getitem, self, key);
}

PYL_API Py_ssize_t pyl_c_special_hash(PylClass *record, PyObject *self) {
    PyObject *number = PYL_C_RUN(PYL_C_SPECIAL_hash, self);
    if (!number)
        return -1;
    int64_t hash;
    if (!pyl_read_int(number, &hash)) {
        if (!PyLong_Check(number)) {
            Py_DECREF(number);
            return pyl_c_fail(PyExc_TypeError, "__hash__ method should return an integer");
        }
        if ((hash = PyLong_AsSsize_t(number)) == -1 && pyl_swallow(PyExc_OverflowError))
            hash = PyLong_Type.tp_hash(number);
    }
    pyl_discard(number);
    return hash == -1 ? -2 : hash;
}

PYL_API PyObject *pyl_c_special_iter(PylClass *record, PyObject *self) {
    return PYL_C_RUN(PYL_C_SPECIAL_iter, self);
}

PYL_API Py_ssize_t pyl_c_special_length(PylClass *record, PyObject *self) {
    PyObject *number = PYL_C_RUN(PYL_C_SPECIAL_len, self);
    if (number && !PyLong_CheckExact(number))
        Py_SETREF(number, PyNumber_Index(number));
    if (!number)
        return -1;
    int64_t length;
    if (pyl_sign(number) < 0)
        length = pyl_c_fail(PyExc_ValueError, "__len__() should return >= 0");
    else if (!pyl_read_int(number, &length))
        length = PyNumber_AsSsize_t(number, PyExc_OverflowError);
    pyl_discard(number);
    return length;
}

PYL_API PyObject *pyl_c_special_next(PylClass *record, PyObject *self) {
    return PYL_C_RUN(PYL_C_SPECIAL_next, self);
}

PYL_API PyObject *pyl_c_special_compare(PylClass *record, PyObject *self, PyObject *other, int comparison) {
    return PYL_C_RUN(PYL_C_SPECIAL_richcmp, self, other, (PyObject *)(pyl_zero + comparison));
}

PYL_API int pyl_c_special_set_item(PylClass *record, PyObject *self, PyObject *key, PyObject *value) {
    return pyl_status_of(value ? PYL_C_RUN(PYL_C_SPECIAL_setitem, self, key, value)
                               : PYL_C_RUN(PYL_C_SPECIAL_delitem, self, key));
}

PYL_COLD int pyl_c_wrap_slot(PylClass *record, PylSpecial *special, PyTypeObject *model, const char *name) {
    PyObject *dict = pyl_type_dict(model), *sample = PyDict_GetItemString(dict, name);
    Py_DECREF(dict);
    special->wrapper = *((PyWrapperDescrObject *)sample)->d_base;
    PyObject *function = special->method.function;
    PyObject *docstring = PyFunction_Check(function) ? ((PyFunctionObject *)function)->func_doc : Py_None;
    if (PyUnicode_Check(docstring) && !(special->wrapper.doc = PyUnicode_AsUTF8(Py_NewRef(docstring))))
        return -1;
    return pyl_c_class_set(record, name, PyDescr_NewWrapper(record->type, &special->wrapper, special->slot));
}

/* The six wrappers have had the slot that looks the method up, since the class was made. */
PYL_COLD void pyl_c_redirect_comparisons(PyTypeObject *type, void *slot) {
    for (int comparison = Py_LT; comparison <= Py_GE; comparison++) {
        PyObject *wrapper = PyDict_GetItem(type->tp_dict, pyl.names[PYL_NAME___lt__ + comparison]);
        if (!wrapper || !Py_IS_TYPE(wrapper, &PyWrapperDescr_Type) || PyDescr_TYPE(wrapper) != type)
            return;
    }
    for (int comparison = Py_LT; comparison <= Py_GE; comparison++)
        ((PyWrapperDescrObject *)PyDict_GetItem(type->tp_dict, pyl.names[PYL_NAME___lt__ + comparison]))->d_wrapped =
            slot;
    type->tp_richcompare = (richcmpfunc)slot;
}

#define PYL_C_SPECIAL_NAME(name, model) "__" #name "__",
#define PYL_C_SPECIAL_MODEL(name, model) &model,

/* Once the type's dict is filled. What a decorator has made into anything but a function stays as it is. */
PYL_COLD int pyl_c_class_wrap_specials(PylClass *record) {
    static const char *const names[] = {PYL_C_SPECIALS(PYL_C_SPECIAL_NAME)};
    PyTypeObject *models[] = {PYL_C_SPECIALS(PYL_C_SPECIAL_MODEL)}, *type = record->type;
    if (type->tp_richcompare == pyl_c_class_compare && !(record->options & PYL_CLASS_RICHCMP) && record->is_rooted)
        type->tp_richcompare = record->base->tp_richcompare;
    int takes_indices = record->options & PYL_CLASS_SEQUENCE;
    for (int i = 0; record->specials && i < PYL_C_SPECIAL_COUNT; i++) {
        PylSpecial *special = &record->specials[i];
        PyObject *own = PyDict_GetItemString(type->tp_dict, names[i == PYL_C_SPECIAL_delitem ? i - 1 : i]);
        int is_second = i == PYL_C_SPECIAL_delitem && special[-1].method.function;
        if (!special->slot || !own || !(PyFunction_Check(own) || is_second) ||
            (takes_indices && (i == PYL_C_SPECIAL_getitem || i >= PYL_C_SPECIAL_setitem)))
            continue;
        PyObject *name = PyUnicode_InternFromString(names[i]);
        if (!name)
            return -1;
        special->method = pyl_c_method_of(Py_NewRef(_PyType_Lookup(type, name)));
        Py_DECREF(name);
        if (i == PYL_C_SPECIAL_richcmp)
            pyl_c_redirect_comparisons(type, special->slot);
        else if (pyl_c_wrap_slot(record, special, models[i], names[i]) < 0)
            return -1;
    }
    return 0;
}
