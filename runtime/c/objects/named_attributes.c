/* Attributes whose names are only known at run time, as in `getattr`. */

#define PYL_NAMED_COUNT 512

/* Names that come often get a table, and keep it until another takes its place. */
static struct PylNamed {
    PylAttribute *attribute;
    Py_hash_t candidate; /* The hash of the last name that was turned away. */
} pyl_named[PYL_NAMED_COUNT];

PYL_OUTLINE PylAttribute *pyl_admit_name(struct PylNamed *place, PyObject *name, Py_hash_t hash) {
    PylAttribute *attribute = place->attribute;
    if (attribute && pyl_string_hash(attribute->name) == hash && pyl_strings_are_equal(attribute->name, name))
        return attribute;
    if (place->candidate != hash) {
        place->candidate = hash;
        return NULL;
    }
    if (attribute) {
        if (attribute->rows != &attribute->first)
            free(attribute->rows);
        Py_DECREF(attribute->name);
    } else if (!(attribute = place->attribute = (PylAttribute *)PyMem_RawMalloc(sizeof *attribute))) {
        return NULL;
    }
    memset(attribute, 0, sizeof *attribute);
    pyl_attribute_start(attribute, Py_NewRef(name));
    return attribute;
}

/* The table for a name, or NULL. The next call, or any unknown code, may give it to another name. */
PYL_INLINE PylAttribute *pyl_attribute_named(PyObject *name) {
    if (!pyl_is_ready_string(name) || PYL_COUNTS_REFERENCES)
        return NULL;
    Py_hash_t hash = pyl_string_hash(name) != -1 ? pyl_string_hash(name) : PyObject_Hash(name);
    struct PylNamed *place = &pyl_named[(size_t)hash % PYL_NAMED_COUNT];
    return place->attribute && place->attribute->name == name ? place->attribute : pyl_admit_name(place, name, hash);
}

/* Whether reading an attribute would succeed, as far as can be told with no unknown code. If so it lends the value, or
 * else stores NULL, and then a method would be bound. */
PYL_OUTLINE PylPresence pyl_seek_attribute(PyObject *object, PylAttribute *attribute, PyObject **value) {
    PyTypeObject *type = Py_TYPE(object);
    PylLookup *lookup = pyl_current_lookup(type, attribute);
    PyObject *found = lookup->found, **place = NULL;
    if (lookup->read == PYL_ACCESS_CLASS && !found && type->tp_getattro == PyType_Type.tp_getattro) {
        lookup = pyl_lookup((PyTypeObject *)object, attribute);
        if (!lookup->found)
            return lookup->version ? PYL_ABSENT : PYL_UNSURE;
        return (*value = pyl_seen_through_class(lookup->found)) ? PYL_PRESENT : PYL_UNSURE;
    }
    if (!pyl_own_comes_first(lookup))
        return (*value = pyl_peek_attr(object, attribute)) ? PYL_PRESENT : PYL_UNSURE;
    PylPresence presence = pyl_find_own(lookup, object, attribute->name, &place);
    if (presence != PYL_ABSENT) {
        *value = presence == PYL_PRESENT ? *place : NULL;
        return presence;
    }
    if (!found)
        return type->tp_getattro == PyObject_GenericGetAttr ? PYL_ABSENT : PYL_UNSURE;
    *value = Py_TYPE(found)->tp_descr_get ? NULL : found;
    int binds = PyFunction_Check(found) ||
                (Py_IS_TYPE(found, &PyMethodDescr_Type) && pyl_is_subtype(type, PyDescr_TYPE(found)));
    return *value || (binds && object != Py_None) ? PYL_PRESENT : PYL_UNSURE;
}

/* `getattr`, where `fallback` may be NULL. It borrows everything. */
PYL_OUTLINE PyObject *pyl_get_named(PyObject *object, PyObject *name, PyObject *fallback) {
    PylAttribute *attribute = pyl_attribute_named(name);
    PyObject *value = NULL;
    PylPresence presence = attribute ? pyl_seek_attribute(object, attribute, &value) : PYL_UNSURE;
    if (presence == PYL_PRESENT && !value)
        return pyl_bind_found(pyl_lookup(Py_TYPE(object), attribute)->found, object, Py_TYPE(object));
    if (presence == PYL_ABSENT)
        return fallback ? Py_NewRef(fallback) : PyType_Check(object) ? PYL_DECLINED : pyl_raise_missing(object, name);
    return presence == PYL_PRESENT ? Py_NewRef(value) : PYL_DECLINED;
}

/* `setattr`. It borrows everything. */
PYL_OUTLINE PyObject *pyl_set_named(PyObject *object, PyObject *name, PyObject *value) {
    PylAttribute *attribute = pyl_attribute_named(name);
    PylLookup *lookup = attribute ? pyl_current_lookup(Py_TYPE(object), attribute) : NULL;
    PyObject **place = lookup ? pyl_claim_place(lookup, object, attribute, value) : NULL;
    if (!place)
        return PYL_DECLINED;
    pyl_replace_word(place, Py_NewRef(value));
    return Py_NewRef(Py_None);
}
