/* Shortcuts for the builtin types, when they are called with one argument. */

PYL_OUTLINE PyObject *pyl_set_of_generator(PyThreadState *thread, PyObject *generator) {
    return pyl_fill_from_generator(thread, pyl_new_set(), pyl_set_add, generator);
}

/* Hashing an item may change the list. */
PYL_OUTLINE PyObject *pyl_set_of_list(PyObject *list) {
    PyObject *set = pyl_new_set();
    for (Py_ssize_t i = 0; set && i < Py_SIZE(list); i++) {
        if (pyl_set_add(set, Py_NewRef(PyList_GET_ITEM(list, i))) < 0)
            Py_CLEAR(set);
    }
    return set;
}

/* The items gather in a list only once they are too many for the stack. */
PYL_OUTLINE PyObject *pyl_tuple_of_generator(PyThreadState *thread, PyObject *generator) {
    PyObject *items[PYL_MOST_POOLED_ITEMS], *item;
    Py_ssize_t count = 0;
    int status = 1;
    while (count < PYL_MOST_POOLED_ITEMS && (status = pyl_pull(thread, generator, &items[count])) > 0)
        count++;
    if (status == 0)
        return pyl_make_tuple(items, count);
    while (status < 0 && count > 0)
        pyl_discard(items[--count]);
    PyObject *list = status > 0 ? pyl_make_list(items, count) : NULL;
    if (!list)
        return NULL;
    while ((status = pyl_pull(thread, generator, &item)) > 0 && (status = pyl_list_append(list, item)) == 0) {
    }
    PyObject *tuple = status < 0 ? NULL : PyList_AsTuple(list);
    Py_DECREF(list);
    return tuple;
}

/* A list with room for so many items, as CPython gives one whose length it knows. They must be set at once. */
PYL_INLINE PyObject *pyl_new_presized_list(Py_ssize_t count) {
    PyObject *list = pyl_new_list(count + count % 2);
    if (list)
        Py_SET_SIZE(list, count);
    return list;
}

PYL_OUTLINE PyObject *pyl_list_of_sequence(PyObject *sequence) {
    PyObject *list = pyl_new_presized_list(Py_SIZE(sequence));
    if (list)
        pyl_copy_items(((PyListObject *)list)->ob_item, PySequence_Fast_ITEMS(sequence), 1, Py_SIZE(list));
    return list;
}

/* Stands for an object whose `__int__` or `__str__` has answered oddly, so that CPython can judge the answer. */
typedef struct {
    PyObject ob_base;
    PyObject *answer;
} PylAnswer;

static PyObject *pyl_answer_take(PyObject *holder) {
    return Py_NewRef(((PylAnswer *)holder)->answer);
}

/* `int` or `str` of an instance whose class says how in Python. From 3.15 the errors name that class. */
PYL_OUTLINE PyObject *pyl_convert_instance(PyThreadState *thread, PyTypeObject *type, PyObject *instance) {
    static PyNumberMethods numbers = {.nb_int = pyl_answer_take};
    static PyTypeObject holder_type = {.tp_as_number = &numbers, .tp_str = pyl_answer_take};
    int is_int = type == &PyLong_Type;
    PyObject *method = pyl_special_function(Py_TYPE(instance), is_int ? PYL_SPECIAL(__int__) : PYL_SPECIAL(__str__));
    if (!method || PYL_SINCE_315)
        return PYL_DECLINED;
    PyObject *answer = pyl_call_special(thread, method, instance, NULL, NULL);
    if (!answer || Py_IS_TYPE(answer, type))
        return answer;
    PylAnswer holder = {{.ob_refcnt = 1, .ob_type = &holder_type}, answer};
    PyObject *result = (is_int ? PyNumber_Long : PyObject_Str)(&holder.ob_base);
    Py_DECREF(answer);
    return result;
}

/* The shortcut for a builtin type that is called with one argument. */
static PyObject *pyl_convert_quickly(PyThreadState *thread, PyTypeObject *type, PyObject *argument) {
    int64_t whole;
    if (type == &PyType_Type)
        return Py_NewRef(pyl_peek_seen_type(argument));
    if (type == Py_TYPE(argument) && (type == &PyUnicode_Type || type == &PyLong_Type || type == &PyFloat_Type))
        return Py_NewRef(argument);
    if (type == &PyUnicode_Type && pyl_read_int(argument, &whole))
        return pyl_decimal_string(whole);
    if (type == &PyLong_Type && pyl_is_ready_string(argument))
        return pyl_parse_digits(argument);
    if (type == &PyUnicode_Type && PyLong_CheckExact(argument) &&
        pyl_digit_count(argument) <= PYL_MOST_CONVERTED_DIGITS)
        return pyl_long_decimal_string(argument);
    if ((type == &PyUnicode_Type || type == &PyLong_Type) && Py_TYPE(argument)->tp_flags & Py_TPFLAGS_HEAPTYPE)
        return pyl_convert_instance(thread, type, argument);
    if (type == &PyBool_Type)
        return pyl_truth_or_declined(pyl_plain_truth(argument));
    if (type == &PyReversed_Type && PyList_CheckExact(argument) && pyl_reverse_definition)
        return pyl_reverse_definition->ml_meth(argument, NULL);
    if (type == &PyTuple_Type && Py_IS_TYPE(argument, pyl.generator_type))
        return pyl_tuple_of_generator(thread, argument);
    if (type == &PySet_Type && Py_IS_TYPE(argument, pyl.generator_type))
        return pyl_set_of_generator(thread, argument);
    if (type == &PySet_Type && PyList_CheckExact(argument))
        return pyl_set_of_list(argument);
    if (PYL_SINCE_312 && type == &PyList_Type && pyl_is_plain_sequence(argument))
        return pyl_list_of_sequence(argument);
    if (type == &PyList_Type && PyDict_CheckExact(argument) && !PyDict_GET_SIZE(argument))
        return pyl_new_list(0);
    if (type == &PyList_Type && Py_IS_TYPE(argument, pyl.generator_type))
        return pyl_list_of_generator(thread, argument);
    if (PYL_SINCE_312 && type == &PyTuple_Type && PyList_CheckExact(argument)) {
        PyObject *tuple = pyl_new_tuple(Py_SIZE(argument));
        if (tuple)
            pyl_copy_items(((PyTupleObject *)tuple)->ob_item, ((PyListObject *)argument)->ob_item, 1, Py_SIZE(tuple));
        return tuple;
    }
    return PYL_DECLINED;
}
