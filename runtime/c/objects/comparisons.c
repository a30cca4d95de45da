/* Comparisons and truth. */

/* Whether a comparison holds, given which one of less, equal and greater does. None does for a NaN. */
PYL_INLINE int pyl_holds(int comparison, int is_less, int is_equal, int is_greater) {
    unsigned truths = (is_less ? 1u << Py_LT | 1u << Py_LE : 0) | (is_greater ? 1u << Py_GT | 1u << Py_GE : 0) |
                      (is_equal ? 1u << Py_LE | 1u << Py_EQ | 1u << Py_GE : 1u << Py_NE);
    return truths >> comparison & 1;
}

/* A subclass that leaves the comparisons alone, as an IntEnum does, compares as its base. */
PYL_INLINE int pyl_compares_as_int(PyObject *object) {
    return Py_TYPE(object)->tp_richcompare == pyl.compare_ints;
}

PYL_INLINE int pyl_compares_as_text(PyObject *object) {
#if PYL_SINCE_312
    return Py_TYPE(object)->tp_richcompare == pyl.compare_texts;
#else
    return Py_TYPE(object)->tp_richcompare == pyl.compare_texts && PyUnicode_IS_READY(object);
#endif
}

/* Whether an object is equal to nothing else, and has no code of its own to say so. */
PYL_INLINE int pyl_compares_by_identity(PyObject *object) {
    return Py_TYPE(object)->tp_richcompare == pyl.compare_objects || object == Py_None;
}

PYL_OUTLINE int pyl_equal_sequences(PyObject *left, PyObject *right);

/* The truth of `==` among ints, strs and what compares by identity, or else -1. Unless `is_thorough`, it calls nothing,
 * and else it also compares bytes, and tuples of all those. */
PYL_INLINE int pyl_equal_plainly(PyObject *left, PyObject *right, int is_thorough) {
    int64_t left_int, right_int;
    if (pyl_compares_as_text(left)) {
        if (!pyl_compares_as_text(right))
            return pyl_compares_by_identity(right) || pyl_compares_as_int(right) ? 0 : -1;
        int truth = left == right ? 1 : pyl_match_short_texts(left, right);
        return truth < 0 && is_thorough ? pyl_strings_are_equal(left, right) : truth;
    }
    if (pyl_compares_as_int(left)) {
        if (!pyl_compares_as_int(right))
            return pyl_compares_by_identity(right) || pyl_compares_as_text(right) ? 0 : -1;
        return pyl_read_digits(left, &left_int) && pyl_read_digits(right, &right_int) ? left_int == right_int : -1;
    }
    int is_decided = pyl_compares_by_identity(left) &&
                     (pyl_compares_by_identity(right) || pyl_compares_as_text(right) || pyl_compares_as_int(right));
    return is_decided                                        ? left == right
           : is_thorough && Py_IS_TYPE(left, Py_TYPE(right)) ? pyl_equal_sequences(left, right)
                                                             : -1;
}

/* For two objects of one type. Tuples compare their items even if their lengths differ. */
PYL_OUTLINE int pyl_equal_sequences(PyObject *left, PyObject *right) {
    if (PyBytes_CheckExact(left))
        return Py_SIZE(left) == Py_SIZE(right) &&
               pyl_same_bytes(PyBytes_AS_STRING(left), PyBytes_AS_STRING(right), (size_t)Py_SIZE(left));
    if (!PyTuple_CheckExact(left))
        return -1;
    for (Py_ssize_t i = 0; i < Py_MIN(Py_SIZE(left), Py_SIZE(right)); i++) {
        PyObject *first = PyTuple_GET_ITEM(left, i), *second = PyTuple_GET_ITEM(right, i);
        int truth = first == second ? 1 : PyTuple_CheckExact(first) ? -1 : pyl_equal_plainly(first, second, 1);
        if (truth <= 0)
            return truth;
    }
    return Py_SIZE(left) == Py_SIZE(right);
}

/* The truth of a comparison that runs no unknown code, of those or of floats, or else -1. */
PYL_INLINE int pyl_compare_plain(int comparison, PyObject *left, PyObject *right) {
    int64_t left_int, right_int;
    double left_float, right_float;
    if (comparison == Py_EQ || comparison == Py_NE) {
        int truth = pyl_equal_plainly(left, right, 1);
        if (truth >= 0)
            return truth == (comparison == Py_EQ);
    } else if (pyl_compares_as_int(left) && pyl_compares_as_int(right)) {
        if (!pyl_read_digits(left, &left_int) || !pyl_read_digits(right, &right_int))
            return -1;
        return pyl_holds(comparison, (left_int < right_int), left_int == right_int, (left_int > right_int));
    } else if (pyl_is_ready_string(left) && pyl_is_ready_string(right)) {
        int order = PyUnicode_Compare(left, right);
        return pyl_holds(comparison, (order < 0), order == 0, (order > 0));
    }
    if (pyl_read_float(left, &left_float) && pyl_read_float(right, &right_float))
        return pyl_holds(comparison, (left_float < right_float), left_float == right_float, (left_float > right_float));
    return -1;
}

/* The truth of `==` for two objects of one type, where a few loads decide it, or else -1. */
PYL_INLINE int pyl_glance_at_equality(PyObject *left, PyObject *right) {
    PyTypeObject *type = Py_TYPE(left);
    if (type != Py_TYPE(right))
        return -1;
    if (pyl_compares_as_text(left) && (PYL_SINCE_312 || pyl_compares_as_text(right))) {
        if (left == right || PyUnicode_GET_LENGTH(left) != PyUnicode_GET_LENGTH(right))
            return left == right;
        return PyUnicode_IS_COMPACT_ASCII(left) && PyUnicode_IS_COMPACT_ASCII(right) &&
                       *pyl_ascii_text(left) != *pyl_ascii_text(right)
                   ? 0
                   : -1;
    }
    if (type->tp_richcompare == pyl.compare_ints && PYL_SINCE_312)
        return left == right ? 1 : PYL_DIGITS(left)[0] != PYL_DIGITS(right)[0] ? 0 : -1;
    return type->tp_richcompare == pyl.compare_objects ? left == right : -1;
}

PYL_OUTLINE int pyl_peek_compare_slowly(int comparison, PyObject *left, PyObject *right) {
    return pyl_compare_plain(comparison, left, right);
}

PYL_API int pyl_peek_compare(int comparison, PyObject *left, PyObject *right) {
    int truth = comparison == Py_EQ || comparison == Py_NE ? pyl_glance_at_equality(left, right) : -1;
    return truth >= 0 ? truth == (comparison == Py_EQ) : pyl_peek_compare_slowly(comparison, left, right);
}

PYL_COLD PyObject *pyl_compare_declined(int comparison, PyObject *left, PyObject *right) {
    static const char symbols[][3] = {"<", "<=", "==", "!=", ">", ">="};
    static const uint8_t mirrored[] = {Py_GT, Py_GE, Py_EQ, Py_NE, Py_LT, Py_LE};
    richcmpfunc slot = Py_TYPE(right)->tp_richcompare;
    PyObject *result = slot ? slot(right, left, mirrored[comparison]) : Py_NewRef(Py_NotImplemented);
    if (result != Py_NotImplemented)
        return result;
    Py_DECREF(result);
    if (comparison == Py_EQ || comparison == Py_NE)
        return pyl_boolean((left == right) == (comparison == Py_EQ));
    return PyErr_Format(PyExc_TypeError, "'%s' not supported between instances of '%.100s' and '%.100s'",
                        symbols[comparison], Py_TYPE(left)->tp_name, Py_TYPE(right)->tp_name);
}

PYL_OUTLINE PyObject *pyl_compare_generic(PyThreadState *thread, int comparison, PyObject *left, PyObject *right) {
    PyTypeObject *type = Py_TYPE(left);
    PyObject *method = NULL, *result;
    int is_negated = 0;
    if (type->tp_flags & Py_TPFLAGS_HEAPTYPE && (type == Py_TYPE(right) || !pyl_is_subtype(Py_TYPE(right), type))) {
        /* The `!=` of `object` negates `==`. */
        is_negated = comparison == Py_NE && pyl_inherits(type, PYL_SPECIAL(__ne__), &PyBaseObject_Type);
        method = pyl_special_function(type, &pyl_specials[PYL_NAME___lt__ + (is_negated ? Py_EQ : comparison)]);
    }
    Py_INCREF(left);
    Py_INCREF(right);
    if (!method) {
        result = PyObject_RichCompare(left, right, comparison);
    } else if ((result = pyl_call_special(thread, method, left, right, NULL)) == Py_NotImplemented) {
        Py_DECREF(result);
        result = pyl_compare_declined(comparison, left, right);
    } else if (is_negated && result) {
        int truth = PyBool_Check(result) ? result == Py_True : PyObject_IsTrue(result);
        Py_SETREF(result, truth < 0 ? NULL : pyl_boolean(!truth));
    }
    Py_DECREF(left);
    Py_DECREF(right);
    return result;
}

PYL_API PyObject *pyl_compare(PyThreadState *thread, int comparison, PyObject *left, PyObject *right) {
    int truth = pyl_peek_compare(comparison, left, right);
    return truth >= 0 ? pyl_boolean(truth) : pyl_compare_generic(thread, comparison, left, right);
}

PYL_COLD int pyl_reject_truth(PyObject *result) {
    if (result) {
        PyErr_Format(PyExc_TypeError, "__bool__ should return bool, returned %s", Py_TYPE(result)->tp_name);
        Py_DECREF(result);
    }
    return -1;
}

/* What `len` makes of the answer of a `__len__` that is no plain int of at least zero. It steals that. */
PYL_COLD Py_ssize_t pyl_judge_length(PyObject *answer) {
    PyObject *index = PyNumber_Index(answer);
    Py_DECREF(answer);
    int is_negative = index && pyl_sign(index) < 0;
    if (is_negative)
        PyErr_SetString(PyExc_ValueError, "__len__() should return >= 0");
    Py_ssize_t length = index && !is_negative ? PyNumber_AsSsize_t(index, PyExc_OverflowError) : -1;
    Py_XDECREF(index);
    return length;
}

/* `len` of an instance whose class says how in Python. */
PYL_OUTLINE PyObject *pyl_call_length(PyThreadState *thread, PyObject *object) {
    PyObject *method = pyl_special_function(Py_TYPE(object), PYL_SPECIAL(__len__));
    if (!method || Py_TYPE(object)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE)
        return PYL_DECLINED;
    PyObject *answer = pyl_call_special(thread, method, object, NULL, NULL);
    if (!answer || (PyLong_CheckExact(answer) && pyl_digit_count(answer) <= 1 && pyl_sign(answer) >= 0))
        return answer;
    Py_ssize_t length = pyl_judge_length(answer);
    return length < 0 ? NULL : pyl_box_int(length);
}

PYL_OUTLINE int pyl_test_generic(PyObject *operand) {
    PyTypeObject *type = Py_TYPE(operand);
    int has_truth = type->tp_as_number && type->tp_as_number->nb_bool;
    PyObject *method = PYL_SINCE_315 || !has_truth ? NULL : pyl_special_function(type, PYL_SPECIAL(__bool__)), *result;
    if (method) {
        result = pyl_call_special(pyl_current_thread(), method, operand, NULL, NULL);
        if (!result || !PyBool_Check(result))
            return pyl_reject_truth(result);
        Py_DECREF(result);
        return result == Py_True;
    }
    int truth;
    if (!has_truth && (result = pyl_call_length(pyl_current_thread(), operand)) != PYL_DECLINED) {
        truth = result ? pyl_digit_count(result) != 0 : -1;
        pyl_discard_unless_null(result);
        return truth;
    }
    Py_INCREF(operand);
    truth = PyObject_IsTrue(operand);
    Py_DECREF(operand);
    return truth;
}

PYL_INLINE int pyl_plain_truth(PyObject *operand) {
    PyTypeObject *type = Py_TYPE(operand);
    if (type->tp_flags & Py_TPFLAGS_HEAPTYPE) {
        PyNumberMethods *numbers = type->tp_as_number;
        if (numbers && numbers->nb_bool)
            return numbers->nb_bool == PyLong_Type.tp_as_number->nb_bool ? pyl_digit_count(operand) != 0 : -1;
    } else if (pyl_is_ready_string(operand)) {
        return PyUnicode_GET_LENGTH(operand) != 0;
    } else if (type == &PyList_Type || type == &PyTuple_Type) {
        return Py_SIZE(operand) != 0;
    } else if (type == &PyLong_Type || type == &PyBool_Type) {
        return pyl_digit_count(operand) != 0;
    } else if (type == &PyDict_Type) {
        return PyDict_GET_SIZE(operand) != 0;
    } else if (operand == Py_None) {
        return 0;
    } else if (type == &PySet_Type || type == &PyFrozenSet_Type) {
        return PySet_GET_SIZE(operand) != 0;
    } else if (type == &PyFloat_Type) {
        return PyFloat_AS_DOUBLE(operand) != 0;
    } else if (type->tp_as_number && type->tp_as_number->nb_bool) {
        return -1;
    }
    int has_length = (type->tp_as_mapping && type->tp_as_mapping->mp_length) ||
                     (type->tp_as_sequence && type->tp_as_sequence->sq_length);
    return has_length ? -1 : 1;
}

PYL_API int pyl_peek_truth(PyObject *operand) {
    return pyl_plain_truth(operand);
}

PYL_API int pyl_test(PyObject *operand) {
    int truth = pyl_plain_truth(operand);
    return truth >= 0 ? truth : pyl_test_generic(operand);
}

PYL_OUTLINE int pyl_test_compare_slowly(int comparison, PyObject *left, PyObject *right) {
    int truth = pyl_compare_plain(comparison, left, right);
    if (truth >= 0)
        return truth;
    PyObject *result = pyl_compare_generic(pyl_current_thread(), comparison, left, right);
    if (!result)
        return -1;
    truth = PyBool_Check(result) ? result == Py_True : PyObject_IsTrue(result);
    Py_DECREF(result);
    return truth;
}

PYL_API int pyl_test_compare(int comparison, PyObject *left, PyObject *right) {
    if (!PyLong_CheckExact(left) || !PyLong_CheckExact(right) || pyl_digit_count(left) > 1 ||
        pyl_digit_count(right) > 1)
        return pyl_test_compare_slowly(comparison, left, right);
    int64_t difference = pyl_sign(left) * PYL_DIGITS(left)[0] - pyl_sign(right) * PYL_DIGITS(right)[0];
    return pyl_holds(comparison, (difference < 0), difference == 0, (difference > 0));
}

PYL_OUTLINE int pyl_test_equality(PyObject *left, PyObject *right, int comparison) {
    int truth = pyl_equal_plainly(left, right, 0);
    return truth >= 0 ? truth == (comparison == Py_EQ) : pyl_test_compare_slowly(comparison, left, right);
}

PYL_API int pyl_test_equal(PyObject *left, PyObject *right) {
    int truth = pyl_glance_at_equality(left, right);
    return truth >= 0 ? truth : pyl_test_equality(left, right, Py_EQ);
}

PYL_API int pyl_test_unequal(PyObject *left, PyObject *right) {
    int truth = pyl_glance_at_equality(left, right);
    return truth >= 0 ? !truth : pyl_test_equality(left, right, Py_NE);
}
