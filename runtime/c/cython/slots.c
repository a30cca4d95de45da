/* Where the special methods of an extension type behave otherwise than those of a Python class.
 *
 * They are functions in the type's dict, and most slots are the interpreter's own, which look them up there. Cython
 * has only slots, one for both sides of an operator, and the type's dict holds whatever those stand for. */

/* clang-format off */
#define PYL_C_OPERATORS(X) \
    X(add, nb_add) X(sub, nb_subtract) X(mul, nb_multiply) X(matmul, nb_matrix_multiply) X(truediv, nb_true_divide) \
    X(floordiv, nb_floor_divide) X(mod, nb_remainder) X(divmod, nb_divmod) X(lshift, nb_lshift) X(rshift, nb_rshift) \
    X(and, nb_and) X(or, nb_or) X(xor, nb_xor)
/* clang-format on */

typedef struct {
    size_t slot_at; /* In `PyNumberMethods`. */
    void *slot;
    PyObject *names[2]; /* Of the methods for the left operand and for the right one. */
} PylOperatorSlot;

#define PYL_C_OPERATOR_INDEX(name, slot) PYL_C_OPERATOR_##name,
enum { PYL_C_OPERATORS(PYL_C_OPERATOR_INDEX) PYL_C_OPERATOR_POWER, PYL_C_OPERATOR_COUNT };

static PylOperatorSlot pyl_c_operators[PYL_C_OPERATOR_COUNT];

/* The names of the methods that stand in for the side of an operator that a class does not define. */
#define PYL_C_OTHER_SIDE "other_side"
#define PYL_C_SWAPPED "swapped"

/* Tries the method of each operand, as the one of `classes` has it. A class is NULL where the operand is a stranger. */
PYL_INLINE PyObject *pyl_c_operate(PylOperatorSlot *operation, PyTypeObject *classes[2], PyObject *left,
                                   PyObject *right, PyObject *modulus) {
    PyObject *arguments[2][3] = {{left, right, modulus}, {right, left, modulus}};
    int first = classes[0] && classes[1] && classes[0] != classes[1] && PyType_IsSubtype(classes[1], classes[0]) &&
                _PyType_Lookup(classes[0], operation->names[1]) != _PyType_Lookup(classes[1], operation->names[1]);
    for (int turn = 0; turn < 2; turn++) {
        int side = first ^ turn;
        PyObject *method = classes[side] ? _PyType_Lookup(classes[side], operation->names[side]) : NULL;
        if (!method ||
            (!PyFunction_Check(method) && (pyl_c_method_data(method, PYL_C_OTHER_SIDE) ||
                                           (classes[0] == classes[1] && pyl_c_method_data(method, PYL_C_SWAPPED)))))
            continue;
        PyObject *result = pyl_c_call_special(method, arguments[side], modulus == Py_None ? 2 : 3);
        if (result != Py_NotImplemented)
            return result;
        Py_DECREF(result);
    }
    Py_RETURN_NOTIMPLEMENTED;
}

PYL_INLINE void **pyl_c_slot_of(PyTypeObject *type, PylOperatorSlot *operation) {
    return (void **)((char *)type->tp_as_number + operation->slot_at);
}

PYL_OUTLINE PyObject *pyl_c_operator_slot(PyObject *left, PyObject *right, PyObject *modulus,
                                          PylOperatorSlot *operation) {
    PyTypeObject *classes[] = {Py_TYPE(left), Py_TYPE(right)};
    /* The slot of a subclass may have called this one. */
    for (int side = 0; side < 2; side++) {
        while (classes[side] &&
               !(classes[side]->tp_as_number && *pyl_c_slot_of(classes[side], operation) == operation->slot))
            classes[side] = classes[side]->tp_base;
    }
    return pyl_c_operate(operation, classes, left, right, modulus);
}

#define PYL_C_OPERATOR_SLOT(name, slot)                                                                                \
    static PyObject *pyl_c_##slot(PyObject *left, PyObject *right) {                                                   \
        return pyl_c_operator_slot(left, right, Py_None, &pyl_c_operators[PYL_C_OPERATOR_##name]);                     \
    }
PYL_C_OPERATORS(PYL_C_OPERATOR_SLOT)

static PyObject *pyl_c_nb_power(PyObject *left, PyObject *right, PyObject *modulus) {
    return pyl_c_operator_slot(left, right, modulus, &pyl_c_operators[PYL_C_OPERATOR_POWER]);
}

/* The interpreter's own slot drops the modulus. */
static PyObject *pyl_c_nb_inplace_power(PyObject *self, PyObject *other, PyObject *modulus) {
    return PyObject_CallMethod(self, "__ipow__", modulus == Py_None ? "(O)" : "(OO)", other, modulus);
}

/* `data` is (class, operator, side). */
static PyObject *pyl_c_other_side(PyObject *data, PyObject *const *items, Py_ssize_t count) {
    PyTypeObject *type = (PyTypeObject *)PyTuple_GET_ITEM(data, 0), *classes[2];
    Py_ssize_t index = pyl_c_number_at(data, 1), side = pyl_c_number_at(data, 2);
    if (count != 2 && !(count == 3 && index == PYL_C_OPERATOR_POWER))
        return PyErr_Format(PyExc_TypeError, "expected 1 argument, got %zd", count - 1);
    for (int i = 0; i < 2; i++)
        classes[i] = PyObject_TypeCheck(items[i ^ side], type) ? type : NULL;
    return pyl_c_operate(&pyl_c_operators[index], classes, items[side], items[!side], count == 3 ? items[2] : Py_None);
}

static PyObject *pyl_c_call_swapped(PyObject *function, PyObject *const *items, Py_ssize_t count) {
    if (count < 2 || count > 3)
        return PyErr_Format(PyExc_TypeError, "expected 1 or 2 arguments, got %zd", count - 1);
    PyObject *swapped[] = {items[1], items[0], items[count - 1]};
    return PyObject_Vectorcall(function, swapped, (size_t)count, NULL);
}

PYL_API PyObject *pyl_c_swapped(PyObject *function) {
    static PyMethodDef definition = {PYL_C_SWAPPED, PYL_METHOD(pyl_c_call_swapped), METH_FASTCALL, NULL};
    return pyl_c_method_new(&definition, Py_NewRef(function));
}

PYL_COLD int pyl_c_class_set_operator(PylClass *record, int index, const char *name, size_t slot_at, void *slot) {
    static PyMethodDef definition = {PYL_C_OTHER_SIDE, PYL_METHOD(pyl_c_other_side), METH_FASTCALL, NULL};
    PylOperatorSlot *operation = &pyl_c_operators[index];
    PyObject *methods[2];
    int is_defined = 0;
    operation->slot_at = slot_at;
    operation->slot = slot;
    for (int side = 0; side < 2; side++) {
        if (!operation->names[side]) {
            if (!(operation->names[side] = PyUnicode_FromFormat(side ? "__r%s__" : "__%s__", name)))
                return -1;
            PyUnicode_InternInPlace(&operation->names[side]);
        }
        methods[side] = _PyType_Lookup(record->type, operation->names[side]);
        is_defined |= methods[side] && !Py_IS_TYPE(methods[side], &PyWrapperDescr_Type);
    }
    for (int side = 0; is_defined && side < 2; side++) {
        if (!methods[side] &&
            pyl_c_class_set(record, PyUnicode_AsUTF8(operation->names[side]),
                            pyl_c_method_new(&definition, Py_BuildValue("Oii", record->type, index, side))) < 0)
            return -1;
    }
    if (is_defined)
        *pyl_c_slot_of(record->type, operation) = slot;
    return 0;
}

/* A Python subclass may have a `__getattr__` too, which the interpreter calls after this one. */
static PyTypeObject *pyl_c_extension_type_of(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    while (!(type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE))
        type = type->tp_base;
    return type;
}

/* Calls `__getattr__` if `value` is NULL for want of the attribute. */
PYL_INLINE PyObject *pyl_c_or_fallback(PyObject *value, PyObject *self, PyObject *name) {
    if (value || (PyErr_Occurred() && !pyl_swallow(PyExc_AttributeError)))
        return value;
    PyObject *fallback = _PyType_Lookup(pyl_c_extension_type_of(self), PYL_NAME(__getattr__));
    PyObject *arguments[] = {self, name};
    return fallback ? pyl_c_call_special(fallback, arguments, 2) : PyObject_GenericGetAttr(self, name);
}

static PyObject *pyl_c_getattr_slot(PyObject *self, PyObject *name) {
    return pyl_c_or_fallback(_PyObject_GenericGetAttrWithDict(self, name, NULL, 1), self, name);
}

/* `own` is the `__getattribute__` that the source has. */
static PyObject *pyl_c_getattribute(PyObject *own, PyObject *const *items, Py_ssize_t count) {
    if (count != 2)
        return PyErr_Format(PyExc_TypeError, "expected 1 argument, got %zd", count - 1);
    return pyl_c_or_fallback(pyl_c_call_special(own, (PyObject **)items, 2), items[0], items[1]);
}

static PyObject *pyl_c_getattribute_slot(PyObject *self, PyObject *name) {
    PyObject *method = _PyType_Lookup(pyl_c_extension_type_of(self), PYL_NAME(__getattribute__));
    PyObject *arguments[] = {self, name};
    return pyl_c_call_special(method, arguments, 2);
}

/* Whether it is `object.__getattribute__`, or what any module has made of that for a class with `__getattr__`. */
PYL_COLD int pyl_c_is_generic_getattribute(PyObject *method) {
    if (!Py_IS_TYPE(method, &PyWrapperDescr_Type))
        return 0;
    PyTypeObject *owner = PyDescr_TYPE(method);
    return ((PyWrapperDescrObject *)method)->d_wrapped == (void *)PyObject_GenericGetAttr ||
           (owner->tp_flags & Py_TPFLAGS_HEAPTYPE && owner->tp_flags & Py_TPFLAGS_IMMUTABLETYPE &&
            _PyType_Lookup(owner, PYL_NAME(__getattr__)) &&
            PyFunction_Check(_PyType_Lookup(owner, PYL_NAME(__getattr__))));
}

/* The `__getattribute__` of an extension type calls its `__getattr__` too. */
PYL_COLD int pyl_c_class_set_getattro(PylClass *record) {
    static PyMethodDef definition = {"__getattribute__", PYL_METHOD(pyl_c_getattribute), METH_FASTCALL, NULL};
    PyTypeObject *type = record->type;
    if (!_PyType_Lookup(type, PYL_NAME(__getattr__)))
        return 0;
    PyObject *own = _PyType_Lookup(type, PYL_NAME(__getattribute__)),
             *inherited = pyl_c_method_data(own, definition.ml_name);
    int is_generic = pyl_c_is_generic_getattribute(own);
    PyObject *method = is_generic
                           ? PyDescr_NewWrapper(type, ((PyWrapperDescrObject *)own)->d_base, (void *)pyl_c_getattr_slot)
                           : pyl_c_method_new(&definition, Py_NewRef(inherited ? inherited : own));
    if (pyl_c_class_set(record, definition.ml_name, method) < 0)
        return -1;
    pyl_getattr_slot = pyl_c_getattr_slot;
    type->tp_getattro = is_generic ? pyl_c_getattr_slot : pyl_c_getattribute_slot;
    return 0;
}

static PyObject *pyl_c_not_supported(PyObject *name, PyObject *arguments) {
    const char *text = PyUnicode_AsUTF8(name);
    if (!strstr(text, "item") || !PyTuple_GET_SIZE(arguments))
        return PyErr_Format(PyExc_NotImplementedError, "%s", text);
    return PyErr_Format(PyExc_NotImplementedError, "Subscript %s not supported by %.200s",
                        strstr(text, "set") ? "assignment" : "deletion",
                        Py_TYPE(PyTuple_GET_ITEM(arguments, 0))->tp_name);
}

/* Each pair shares a slot, and an extension type that has only one of the two raises for the other. */
PYL_COLD int pyl_c_class_complete_pairs(PylClass *record) {
    static const char *const pairs[] = {"__setitem__", "__delitem__", "__set__", "__delete__"};
    static PyMethodDef refusal = {"not_supported", pyl_c_not_supported, METH_VARARGS, NULL};
    PyTypeObject *type = record->type;
    for (int i = 0; i < 4; i++) {
        if (PyDict_GetItemString(type->tp_dict, pairs[i ^ 1]) && !PyObject_HasAttrString((PyObject *)type, pairs[i]) &&
            pyl_c_class_set(record, pairs[i], pyl_c_method_new(&refusal, PyUnicode_FromString(pairs[i]))) < 0)
            return -1;
    }
    return 0;
}

#define PYL_C_SET_OPERATOR(name, slot)                                                                                 \
    || pyl_c_class_set_operator(record, PYL_C_OPERATOR_##name, #name, offsetof(PyNumberMethods, slot),                 \
                                (void *)pyl_c_##slot) < 0

/* Once the type's dict is filled. */
PYL_COLD int pyl_c_class_set_slots(PylClass *record) {
    PyTypeObject *type = record->type;
    if (pyl_c_class_complete_pairs(record) < 0 || pyl_c_class_set_getattro(record) < 0 ||
        pyl_c_class_set_operator(record, PYL_C_OPERATOR_POWER, "pow", offsetof(PyNumberMethods, nb_power),
                                 (void *)pyl_c_nb_power) < 0 PYL_C_OPERATORS(PYL_C_SET_OPERATOR))
        return -1;
    if (PyDict_GetItemString(type->tp_dict, "__ipow__"))
        type->tp_as_number->nb_inplace_power = pyl_c_nb_inplace_power;
    /* With only the slots of a sequence, the interpreter adds the length to a negative index. */
    if (record->options & PYL_CLASS_SEQUENCE && record->base == &PyBaseObject_Type) {
        if (record->options & PYL_CLASS_GETS_BY_INDEX)
            type->tp_as_mapping->mp_subscript = NULL;
        if (record->options & PYL_CLASS_SETS_BY_INDEX)
            type->tp_as_mapping->mp_ass_subscript = NULL;
    }
    PyType_Modified(type);
    return 0;
}
