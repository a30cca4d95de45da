/* Displays that hold only constants, which the compiler stores as a shape and a tuple. */

/* The compiler's `Part`. Each but a constant is followed by the number of its items, in four bytes. */
typedef enum {
    PYL_PART_CONSTANT,
    PYL_PART_LIST,
    PYL_PART_TUPLE,
    PYL_PART_SET,
    PYL_PART_THAWED_SET,
    PYL_PART_DICT,
    PYL_PART_FLAT_DICT,
} PylPart;

typedef struct {
    const char *shape;
    PyObject **constants;
} PylDataReader;

/* It recurses no deeper than brackets nest. */
static PyObject *pyl_read_part(PylDataReader *reader) {
    PylPart part = (PylPart)*reader->shape++;
    if (part == PYL_PART_CONSTANT)
        return Py_NewRef(*reader->constants++);
    uint32_t count = pyl_number_at(reader->shape, 0);
    reader->shape += sizeof count;
    if (part == PYL_PART_FLAT_DICT) {
        reader->constants += count;
        return pyl_dict_from_pairs(reader->constants - count, count);
    }
    PyObject *list = PyList_New(count);
    for (uint32_t i = 0; list && i < count; i++) {
        PyObject *item = pyl_read_part(reader);
        if (item)
            PyList_SET_ITEM(list, i, item);
        else
            Py_CLEAR(list);
    }
    if (!list || part == PYL_PART_LIST)
        return list;
    PyObject **items = ((PyListObject *)list)->ob_item;
    PyObject *made = part == PYL_PART_TUPLE  ? PyList_AsTuple(list)
                     : part == PYL_PART_DICT ? pyl_dict_from_pairs(items, count)
                                             : PySet_New(part == PYL_PART_SET ? list : items[0]);
    Py_DECREF(list);
    return made;
}

PYL_API PyObject *pyl_make_data(PyObject *shape, PyObject *constants) {
    PylDataReader reader = {PyBytes_AS_STRING(shape), ((PyTupleObject *)constants)->ob_item};
    return pyl_read_part(&reader);
}
