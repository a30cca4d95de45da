/* Arithmetic. */

#define PYL_OPERATOR_COUNT (NB_INPLACE_ADD - NB_ADD)
/* Every int up to this size converts to a float exactly. */
#define PYL_EXACT_IN_FLOAT (INT64_C(1) << 53)

static PyObject *pyl_power(PyObject *left, PyObject *right) {
    return PyNumber_Power(left, right, Py_None);
}

static PyObject *pyl_power_in_place(PyObject *left, PyObject *right) {
    return PyNumber_InPlacePower(left, right, Py_None);
}

typedef struct {
    binaryfunc plain;
    binaryfunc in_place;
    uint16_t slot;
    uint16_t in_place_slot;
    char symbol[4];
} PylOperator;

#define PYL_OPERATOR(name, slot, symbol)                                                                               \
    {PyNumber_##name, PyNumber_InPlace##name, offsetof(PyNumberMethods, nb_##slot),                                    \
     offsetof(PyNumberMethods, nb_inplace_##slot), symbol}

static const PylOperator pyl_operators[PYL_OPERATOR_COUNT] = {
    [NB_ADD] = PYL_OPERATOR(Add, add, "+"),
    [NB_AND] = PYL_OPERATOR(And, and, "&"),
    [NB_FLOOR_DIVIDE] = PYL_OPERATOR(FloorDivide, floor_divide, "//"),
    [NB_LSHIFT] = PYL_OPERATOR(Lshift, lshift, "<<"),
    [NB_MATRIX_MULTIPLY] = PYL_OPERATOR(MatrixMultiply, matrix_multiply, "@"),
    [NB_MULTIPLY] = PYL_OPERATOR(Multiply, multiply, "*"),
    [NB_REMAINDER] = PYL_OPERATOR(Remainder, remainder, "%"),
    [NB_OR] = PYL_OPERATOR(Or, or, "|"),
    [NB_POWER] = {pyl_power, pyl_power_in_place, 0, 0, "**"},
    [NB_RSHIFT] = PYL_OPERATOR(Rshift, rshift, ">>"),
    [NB_SUBTRACT] = PYL_OPERATOR(Subtract, subtract, "-"),
    [NB_TRUE_DIVIDE] = PYL_OPERATOR(TrueDivide, true_divide, "/"),
    [NB_XOR] = PYL_OPERATOR(Xor, xor, "^"),
};

PYL_INLINE int pyl_fits_float(int64_t value) {
    return value >= -PYL_EXACT_IN_FLOAT && value <= PYL_EXACT_IN_FLOAT;
}

/* Whether this is an exact float, or an exact int that converts to one exactly. */
PYL_INLINE int pyl_read_float(PyObject *object, double *value) {
    int64_t whole;
    if (PyFloat_CheckExact(object))
        *value = PyFloat_AS_DOUBLE(object);
    else if (pyl_read_int(object, &whole) && pyl_fits_float(whole))
        *value = (double)whole;
    else
        return 0;
    return 1;
}

/* Both operands are below 2**60 in size. Gives 0 where the result is not an int that fits, or is an error. */
PYL_INLINE int pyl_int_operation(int operation, int64_t left, int64_t right, int64_t *result) {
    switch (operation) {
    case NB_ADD:
        *result = left + right;
        return 1;
    case NB_SUBTRACT:
        *result = left - right;
        return 1;
    case NB_MULTIPLY:
        return !__builtin_mul_overflow(left, right, result);
    case NB_AND:
        *result = left & right;
        return 1;
    case NB_OR:
        *result = left | right;
        return 1;
    case NB_XOR:
        *result = left ^ right;
        return 1;
    case NB_LSHIFT:
        return right >= 0 && right < 63 && !__builtin_mul_overflow(left, INT64_C(1) << right, result);
    case NB_RSHIFT:
        *result = left >> (right >= 0 && right < 63 ? right : 63);
        return right >= 0;
    case NB_FLOOR_DIVIDE:
    case NB_REMAINDER: {
        if (right == 0)
            return 0;
        int64_t quotient = left / right, remainder = left % right;
        int rounds_down = remainder != 0 && (remainder ^ right) < 0;
        *result = operation == NB_REMAINDER ? remainder + (rounds_down ? right : 0) : quotient - rounds_down;
        return 1;
    }
    case NB_POWER:
        return right == 2 && !__builtin_mul_overflow(left, left, result);
    default:
        return 0;
    }
}

PYL_INLINE int pyl_plain_float_operation(int operation, double left, double right, double *result) {
    if (operation == NB_ADD)
        *result = left + right;
    else if (operation == NB_SUBTRACT)
        *result = left - right;
    else if (operation == NB_MULTIPLY)
        *result = left * right;
    else if (operation == NB_TRUE_DIVIDE && right != 0)
        *result = left / right;
    else
        return 0;
    return 1;
}

PYL_INLINE binaryfunc pyl_number_slot(PyTypeObject *type, size_t offset) {
    binaryfunc slot = NULL;
    if (type->tp_as_number)
        memcpy(&slot, (char *)type->tp_as_number + offset, sizeof slot);
    return slot;
}

/* Lends the left operand's method if it is written in Python, is the first to be asked, and leaves little to do if it
 * declines: the right operand is of the same class or is a plain number, and neither is a sequence. */
PYL_INLINE PyObject *pyl_operator_method(int operation, int is_in_place, PyObject *left, PyObject *right) {
    PyTypeObject *type = Py_TYPE(left);
    PySequenceMethods *sequence = type->tp_as_sequence;
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE) || operation == NB_POWER || !sequence ||
        (Py_TYPE(right) != type && !PyFloat_CheckExact(right) && !PyLong_CheckExact(right)) || sequence->sq_concat ||
        sequence->sq_repeat || sequence->sq_inplace_concat || sequence->sq_inplace_repeat ||
        (is_in_place && pyl_number_slot(type, pyl_operators[operation].in_place_slot)))
        return NULL;
    return pyl_special_function(type, &pyl_specials[PYL_NAME___add__ + operation]);
}

PYL_COLD PyObject *pyl_binary_declined(const PylOperator *entry, int is_in_place, PyObject *left, PyObject *right) {
    int is_number = PyFloat_CheckExact(right) || PyLong_CheckExact(right);
    binaryfunc slot = is_number ? pyl_number_slot(Py_TYPE(right), entry->slot) : NULL;
    PyObject *result = slot ? slot(left, right) : Py_NewRef(Py_NotImplemented);
    /* An extension type, unlike a Python class, asks the right operand even if that has the same type. */
    if (!is_number && Py_TYPE(right)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) {
        PyObject *own = pyl.names[PYL_NAME___add__ + (entry - pyl_operators)];
        PyObject *name = PyUnicode_FromFormat("__r%s", pyl_ascii_text(own) + 2);
        PyObject *method = name ? _PyType_Lookup(Py_TYPE(right), name) : NULL;
        if (!name || (method && PyFunction_Check(method)))
            Py_SETREF(result, name ? PyObject_CallFunctionObjArgs(method, right, left, NULL) : NULL);
        Py_XDECREF(name);
    }
    if (result != Py_NotImplemented)
        return result;
    Py_DECREF(result);
    return PyErr_Format(PyExc_TypeError, "unsupported operand type(s) for %s%s: '%.100s' and '%.100s'", entry->symbol,
                        is_in_place ? "=" : "", Py_TYPE(left)->tp_name, Py_TYPE(right)->tp_name);
}

PYL_OUTLINE PyObject *pyl_binary_generic(PyThreadState *thread, int operation, int is_in_place, PyObject *left,
                                         PyObject *right) {
    const PylOperator *entry = &pyl_operators[operation];
    PyObject *method = pyl_operator_method(operation, is_in_place, left, right), *result;
    Py_INCREF(left);
    Py_INCREF(right);
    if (!method) {
        result = (is_in_place ? entry->in_place : entry->plain)(left, right);
    } else if ((result = pyl_call_special(thread, method, left, right, NULL)) == Py_NotImplemented) {
        Py_DECREF(result);
        result = pyl_binary_declined(entry, is_in_place, left, right);
    }
    Py_DECREF(left);
    Py_DECREF(right);
    return result;
}

PYL_API PyObject *pyl_binary(PyThreadState *thread, int operation, PyObject *left, PyObject *right) {
    int is_in_place = operation >= NB_INPLACE_ADD;
    operation -= is_in_place ? PYL_OPERATOR_COUNT : 0;
    int64_t left_int, right_int, whole;
    double left_float, right_float, real;
    if (operation != NB_TRUE_DIVIDE && pyl_read_int(left, &left_int) && pyl_read_int(right, &right_int)) {
        if (pyl_int_operation(operation, left_int, right_int, &whole))
            return pyl_box_int(whole);
    } else if (pyl_read_float(left, &left_float) && pyl_read_float(right, &right_float)) {
        if (pyl_plain_float_operation(operation, left_float, right_float, &real))
            return pyl_box_float(real);
    } else if (operation == NB_ADD && PyUnicode_CheckExact(left) && PyUnicode_CheckExact(right)) {
        return pyl_add_strings(left, right);
    } else if (operation == NB_REMAINDER && PyUnicode_CheckExact(left)) {
        PyObject *text = pyl_format_ascii(left, right);
        if (text != PYL_DECLINED)
            return text;
    } else if (PYL_SINCE_312 && operation == NB_ADD && !is_in_place && Py_TYPE(left) == Py_TYPE(right) &&
               pyl_is_plain_sequence(left) && Py_SIZE(left) && Py_SIZE(right)) {
        return pyl_concatenate(left, right);
    }
    return pyl_binary_generic(thread, operation, is_in_place, left, right);
}

PYL_API int pyl_add_to_local(PyThreadState *thread, PylFrame *frame, int variable, int operation, PyObject *left,
                             PyObject *right) {
    PyObject *sum = left;
    if (PyUnicode_CheckExact(left) && PyUnicode_CheckExact(right) && left != right &&
        pyl_local_peek(frame, variable) == left) {
        pyl_local_replace(frame, variable, NULL);
        PyUnicode_Append(&sum, right);
    } else {
        sum = pyl_binary(thread, operation, left, right);
        pyl_discard(left);
    }
    pyl_discard(right);
    if (!sum)
        return -1;
    pyl_local_replace(frame, variable, sum);
    return 0;
}

PYL_OUTLINE PyObject *pyl_unary_generic(unaryfunc operation, PyObject *operand) {
    Py_INCREF(operand);
    PyObject *result = operation(operand);
    Py_DECREF(operand);
    return result;
}

PYL_API PyObject *pyl_negative(PyObject *operand) {
    int64_t whole;
    if (PyFloat_CheckExact(operand))
        return pyl_box_float(-PyFloat_AS_DOUBLE(operand));
    return pyl_read_int(operand, &whole) ? pyl_box_int(-whole) : pyl_unary_generic(PyNumber_Negative, operand);
}

PYL_API PyObject *pyl_positive(PyObject *operand) {
    return pyl_unary_generic(PyNumber_Positive, operand);
}

PYL_API PyObject *pyl_invert(PyObject *operand) {
    int64_t whole;
    return pyl_read_int(operand, &whole) ? pyl_box_int(~whole) : pyl_unary_generic(PyNumber_Invert, operand);
}
