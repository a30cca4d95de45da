/* The tables that say how each type treats an attribute name. A type's version tag keys a row. */

#define PYL_NO_VERSION UINT32_MAX
#define PYL_MOST_ROWS 2048

PYL_INLINE PyObject **pyl_word_at(PyObject *object, int words) {
    return (PyObject **)object + words;
}

PYL_INLINE PyDictKeysObject *pyl_shared_keys(PyTypeObject *type) {
    return ((PyHeapTypeObject *)type)->ht_cached_keys;
}

PYL_INLINE int pyl_is_unbound_method(PyObject *found) {
    return (Py_TYPE(found)->tp_flags & Py_TPFLAGS_METHOD_DESCRIPTOR) != 0;
}

/* `name` is an exact str that has its hash, and that outlives the table. */
PYL_INLINE void pyl_attribute_start(PylAttribute *attribute, PyObject *name) {
    attribute->rows = &attribute->first;
    attribute->name = name;
    /* A type with no version has the tag 0, which leads to the first row and must not match it. */
    attribute->first.version = PYL_NO_VERSION;
}

PYL_INLINE PylLookup *pyl_row(PylAttribute *attribute, uint32_t version) {
    return attribute->rows + (version & attribute->mask);
}

PYL_INLINE int pyl_is_vacant(const PylLookup *row) {
    return row->version == 0 || row->version == PYL_NO_VERSION;
}

/* No row straddles two lines of the cache. */
PYL_COLD void pyl_grow_rows(PylAttribute *attribute) {
    uint32_t count = attribute->mask ? 2 * (attribute->mask + 1) : 4;
    PylLookup *old = attribute->rows, *rows = (PylLookup *)aligned_alloc(sizeof *rows, count * sizeof *rows);
    if (!rows)
        return;
    memset(rows, 0, count * sizeof *rows);
    rows[0].version = PYL_NO_VERSION;
    for (uint32_t i = 0; i <= attribute->mask; i++) {
        if (!pyl_is_vacant(&old[i]))
            rows[old[i].version % count] = old[i];
    }
    if (old != &attribute->first)
        free(old);
    attribute->first.version = PYL_NO_VERSION;
    attribute->rows = rows;
    attribute->mask = count - 1;
    attribute->conflicts = 0;
}

/* Only a version that comes back shows a conflict. A class that keeps changing brings new ones, and must not count. */
PYL_INLINE PylLookup *pyl_claim_row(PylAttribute *attribute, uint32_t version) {
    if (version > attribute->newest)
        attribute->newest = version;
    else if (!pyl_is_vacant(pyl_row(attribute, version)) && ++attribute->conflicts > attribute->mask / 4 &&
             attribute->mask + 1 < PYL_MOST_ROWS)
        pyl_grow_rows(attribute);
    return pyl_row(attribute, version);
}

/* A guard that every instance passes, which is a byte of the address of its type. */
PYL_INLINE int8_t pyl_sure_guard(PyTypeObject *type) {
    return (int8_t)((int)offsetof(PyObject, ob_type) + __builtin_ctzll((uintptr_t)type) / 8 - PYL_GUARD_ORIGIN);
}

PYL_INLINE void pyl_set_guards(PylLookup *lookup, PyTypeObject *type) {
    int8_t guard = lookup->dict_offset && lookup->key_count < 0 ? 0 : pyl_sure_guard(type);
    size_t first_value = 0;
    lookup->guard = lookup->read == PYL_ACCESS_SLOT ? pyl_sure_guard(type) : 0;
    lookup->method_guard = lookup->constant_guard = 0;
    if (lookup->read != PYL_ACCESS_INSTANCE)
        return;
#if PYL_SINCE_313
    if (lookup->key_count >= 0) {
        size_t valid = (size_t)type->tp_basicsize + offsetof(PyDictValues, valid) - PYL_GUARD_ORIGIN;
        guard = valid <= INT8_MAX ? (int8_t)valid : 0;
        first_value = ((size_t)type->tp_basicsize + offsetof(PyDictValues, values)) / sizeof(PyObject *);
    }
#endif
    if (lookup->index >= 0) {
        lookup->guard = guard;
        lookup->offset = (uint8_t)(first_value + (size_t)lookup->index);
    } else if (lookup->found && pyl_is_unbound_method(lookup->found)) {
        lookup->method_guard = guard;
    } else if (lookup->found && !Py_TYPE(lookup->found)->tp_descr_get) {
        lookup->constant_guard = guard;
    }
}

/* Shared keys are only ever added, so an index stays true, and so does its absence while their number is the same. */
PYL_OUTLINE void pyl_seek_shared_key(PylLookup *lookup, PyTypeObject *type, PyObject *name) {
    PyDictKeysObject *keys = pyl_shared_keys(type);
    lookup->index = (int8_t)pyl_key_index(keys, name);
    lookup->key_count = (int8_t)keys->dk_nentries;
    lookup->shared_count = &keys->dk_nentries;
    pyl_set_guards(lookup, type);
}

/* The layout of `collections._tuplegetter`, which no header gives. */
typedef struct {
    PyObject ob_base;
    Py_ssize_t index;
    PyObject *docstring;
} PylFieldGetter;

PYL_INLINE PylAccess pyl_classify(PylLookup *lookup, PyTypeObject *type, PyObject *name, int is_write) {
    PyObject *found = lookup->found;
    if (!found)
        return PYL_ACCESS_INSTANCE;
    PyTypeObject *kind = Py_TYPE(found);
    /* A module is the one instance of an immutable type whose class can be assigned. */
    if (!(kind->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) || PyModule_Check(found))
        return PYL_ACCESS_CHECKED;
    if (!kind->tp_descr_set)
        return PYL_ACCESS_INSTANCE;
    if (kind == &PyProperty_Type)
        return PYL_ACCESS_PROPERTY;
    /* Traces count on it that two names never lead to one slot. */
    int is_own = (kind == &PyMemberDescr_Type || kind == &PyGetSetDescr_Type) && PyDescr_NAME(found) == name &&
                 PyType_IsSubtype(type, PyDescr_TYPE(found));
    if (is_own && kind == &PyMemberDescr_Type) {
        PyMemberDef *member = ((PyMemberDescrObject *)found)->d_member;
        size_t words = (size_t)member->offset / sizeof(PyObject *);
        int holds_object = member->type == T_OBJECT_EX || (member->type == T_OBJECT && !is_write);
        if (holds_object && !(member->flags & (is_write ? ~0 : ~READONLY)) && words <= UINT8_MAX &&
            (size_t)member->offset % sizeof(PyObject *) == 0) {
            lookup->offset = (uint8_t)words;
            return PYL_ACCESS_SLOT;
        }
    } else if (is_own && !is_write && PyDescr_TYPE(found) == &PyBaseObject_Type && name == PYL_NAME(__class__)) {
        lookup->offset = offsetof(PyObject, ob_type) / sizeof(PyObject *);
        return PYL_ACCESS_SLOT;
    } else if (is_own && !is_write && ((PyGetSetDescrObject *)found)->d_getset->get) {
        return PYL_ACCESS_GETTER;
    } else if (!is_write && PyType_FastSubclass(type, Py_TPFLAGS_TUPLE_SUBCLASS) &&
               kind->tp_basicsize == sizeof(PylFieldGetter) &&
               (strcmp(kind->tp_name, "collections._tuplegetter") == 0 ||
                strcmp(kind->tp_name, "_collections._tuplegetter") == 0)) {
        return PYL_ACCESS_FIELD;
    }
    return kind->tp_descr_get ? PYL_ACCESS_DESCRIPTOR : PYL_ACCESS_GENERIC;
}

/* The `tp_getattro` of this module's extension types that have `__getattr__` and no `__getattribute__`, or NULL. */
static getattrofunc pyl_getattr_slot;

PYL_INLINE PylAccess pyl_classify_read(PylLookup *lookup, PyTypeObject *type, PyObject *name, PyObject *getattribute) {
    getattrofunc getter = type->tp_getattro;
    PylAccess access = pyl_classify(lookup, type, name, 0);
    if (getter == PyObject_GenericGetAttr)
        return access;
    int has_fallback = getter == PyModule_Type.tp_getattro || (getter && getter == pyl_getattr_slot);
    if (getattribute && Py_IS_TYPE(getattribute, &PyWrapperDescr_Type)) {
        getter = (getattrofunc)((PyWrapperDescrObject *)getattribute)->d_wrapped;
        has_fallback = getter == PyObject_GenericGetAttr || getter == pyl_getattr_slot;
    }
    if (getter == PyType_Type.tp_getattro && PyType_FastSubclass(type, Py_TPFLAGS_TYPE_SUBCLASS)) {
        if (access == PYL_ACCESS_INSTANCE)
            return PYL_ACCESS_CLASS;
        if (access == PYL_ACCESS_SLOT || (access == PYL_ACCESS_GETTER && getter == type->tp_getattro))
            return access;
    }
    /* `__getattr__` must hear of any AttributeError, so only what cannot raise one may bypass it. */
    PyObject *found = lookup->found;
    int is_inert =
        !found || !Py_TYPE(found)->tp_descr_get || PyFunction_Check(found) || Py_IS_TYPE(found, &PyMethodDescr_Type);
    if (has_fallback && (access == PYL_ACCESS_SLOT || (access == PYL_ACCESS_INSTANCE && is_inert)))
        return access;
    return PYL_ACCESS_GENERIC;
}

/* Whether a search of the type's bases compares only strs, and so runs no unknown code. */
PYL_INLINE int pyl_has_plain_bases(PyTypeObject *type) {
    PyObject *order = type->tp_mro;
    for (Py_ssize_t i = 0; order && i < PyTuple_GET_SIZE(order); i++) {
        PyDictObject *dict = (PyDictObject *)((PyTypeObject *)PyTuple_GET_ITEM(order, i))->tp_dict;
        if (dict && !DK_IS_UNICODE(dict->ma_keys))
            return 0;
    }
    return order != NULL;
}

/* Fills a row. For a type that can have no version it says nothing, and its `version` is 0. */
PYL_OUTLINE void pyl_describe(PylLookup *lookup, PyTypeObject *type, PyObject *name) {
    static const Py_ssize_t no_keys = -1;
    *lookup = (PylLookup){.index = -1, .key_count = -1, .shared_count = &no_keys};
    if (!(type->tp_flags & Py_TPFLAGS_READY) || !pyl_has_plain_bases(type))
        return;
    /* This also gives the type a version, if it can have one. */
    PyObject *getattribute = _PyType_Lookup(type, PYL_NAME(__getattribute__));
    uint32_t version = pyl_type_version(type);
    PyObject *found = version ? _PyType_Lookup(type, name) : NULL;
    if (!version || version != pyl_type_version(type))
        return;
    lookup->version = version;
    lookup->found = found;
    const Py_ssize_t word = sizeof(PyObject *);
    if (type->tp_flags & Py_TPFLAGS_MANAGED_DICT)
        lookup->dict_offset = PYL_MANAGED_DICT_OFFSET / word;
    else if (type->tp_dictoffset < 0 || type->tp_dictoffset > INT8_MAX * word || type->tp_dictoffset % word)
        return;
    else
        lookup->dict_offset = (int8_t)(type->tp_dictoffset / word);
    lookup->read = pyl_classify_read(lookup, type, name, type->tp_getattro == pyl.getattr_hook ? getattribute : NULL);
    if (type->tp_setattro == PyObject_GenericSetAttr)
        lookup->write = pyl_classify(lookup, type, name, 1);
    /* Traces count on it that a read gives what was stored in place. */
    if ((lookup->write == PYL_ACCESS_INSTANCE || lookup->write == PYL_ACCESS_SLOT) && lookup->read != lookup->write)
        lookup->write = PYL_ACCESS_GENERIC;
    if (pyl_has_shared_keys(type))
        pyl_seek_shared_key(lookup, type, name);
    else
        pyl_set_guards(lookup, type);
}

/* Keeps a copy of a row that has a version, and gives the row to use. */
PYL_INLINE PylLookup *pyl_keep_row(PylAttribute *attribute, const PylLookup *lookup) {
    static PylLookup unknown;
    PylLookup *row = lookup->version ? pyl_claim_row(attribute, lookup->version) : &unknown;
    *row = *lookup;
    return row;
}

PYL_OUTLINE PylLookup *pyl_lookup_fill(PyTypeObject *type, PylAttribute *attribute) {
    PylLookup lookup;
    pyl_describe(&lookup, type, attribute->name);
    return pyl_keep_row(attribute, &lookup);
}

/* The type's row, or else NULL. It calls nothing, so a function that starts with it needs no prologue. */
PYL_INLINE PylLookup *pyl_cached_lookup(PyTypeObject *type, PylAttribute *attribute) {
    uint32_t version = type->tp_version_tag;
    PylLookup *lookup = pyl_row(attribute, version);
    if (!lookup)
        __builtin_unreachable();
    return PYL_LIKELY(lookup->version == version) ? lookup : NULL;
}

/* The next lookup of the same attribute, or any unknown code, may free the result. */
PYL_INLINE PylLookup *pyl_lookup(PyTypeObject *type, PylAttribute *attribute) {
    PylLookup *lookup = pyl_cached_lookup(type, attribute);
    return PYL_LIKELY(lookup) ? lookup : pyl_lookup_fill(type, attribute);
}

/* The same, with `index` up to date. */
PYL_INLINE PylLookup *pyl_current_lookup(PyTypeObject *type, PylAttribute *attribute) {
    PylLookup *lookup = pyl_lookup(type, attribute);
    if (lookup->index < 0 && PYL_UNLIKELY(lookup->key_count != *lookup->shared_count))
        pyl_seek_shared_key(lookup, type, attribute->name);
    return lookup;
}

/* Lends the special method if it is a Python function, which can be called with the instance as its first argument. */
PYL_INLINE PyObject *pyl_special_function(PyTypeObject *type, PylAttribute *special) {
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE))
        return NULL;
    PyObject *found = pyl_lookup(type, special)->found;
    return found && PyFunction_Check(found) ? found : NULL;
}

/* Whether the type has this special method from a builtin base. */
PYL_INLINE int pyl_inherits(PyTypeObject *type, PylAttribute *special, PyTypeObject *base) {
    PyObject *found = pyl_lookup(type, special)->found;
    return found && (Py_IS_TYPE(found, &PyMethodDescr_Type) || Py_IS_TYPE(found, &PyWrapperDescr_Type)) &&
           PyDescr_TYPE(found) == base && PyDescr_NAME(found) == special->name;
}
