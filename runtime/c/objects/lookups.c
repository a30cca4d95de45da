/* A cache, shared by all modules, of how each type treats each attribute name. A type's version tag keys it. */

typedef enum {
    PYL_ACCESS_GENERIC,    /* Only the type's own slot knows. */
    PYL_ACCESS_INSTANCE,   /* The instance's attribute, and failing that the class's. */
    PYL_ACCESS_CHECKED,    /* The same, while the class's attribute, whose own class can change, has no `__set__`. */
    PYL_ACCESS_SLOT,       /* A member of `__slots__`. */
    PYL_ACCESS_PROPERTY,   /* An exact `property`. */
    PYL_ACCESS_DESCRIPTOR, /* Another data descriptor. */
    PYL_ACCESS_CLASS,      /* The instance is a class, and its metaclass has no data descriptor by that name. */
} PylAccess;

PYL_INLINE PyDictKeysObject *pyl_shared_keys(PyTypeObject *type) {
    return ((PyHeapTypeObject *)type)->ht_cached_keys;
}

/* What a place in a dict's hash table holds: the number of an entry, or a negative one of the DKIX_ numbers. */
PYL_INLINE Py_ssize_t pyl_entry_index(PyDictKeysObject *keys, size_t place) {
    const void *indices = keys->dk_indices;
    return keys->dk_log2_size < 8    ? ((const int8_t *)indices)[place]
           : keys->dk_log2_size < 16 ? ((const int16_t *)indices)[place]
           : keys->dk_log2_size < 32 ? ((const int32_t *)indices)[place]
                                     : ((const int64_t *)indices)[place];
}

PYL_INLINE size_t pyl_next_probe(size_t place, size_t *perturbation) {
    return place * 5 + (*perturbation >>= 5) + 1;
}

/* The place of an exact str that has its hash, among keys that are all exact strs, or -1. */
PYL_OUTLINE Py_ssize_t pyl_key_index(PyDictKeysObject *keys, PyObject *name) {
    PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)pyl_string_hash(name);
    for (size_t i = perturbation & mask;; i = pyl_next_probe(i, &perturbation) & mask) {
        Py_ssize_t index = pyl_entry_index(keys, i);
        if (index == DKIX_EMPTY)
            return -1;
        if (index < 0)
            continue;
        PyObject *key = entries[index].me_key;
        if (key == name || (pyl_string_hash(key) == pyl_string_hash(name) && PyUnicode_Compare(key, name) == 0))
            return index;
    }
}

/* Lends the value for an interned name, or gives NULL. All of the dict's keys are exact strs. `*hint` is where the name
 * last was. */
PYL_INLINE PyObject *pyl_hinted_find(PyDictObject *dict, PyObject *name, uint32_t *hint) {
    PyDictKeysObject *keys = dict->ma_keys;
    PyDictUnicodeEntry *entries = DK_UNICODE_ENTRIES(keys);
    Py_ssize_t index = *hint;
    if (index >= keys->dk_nentries || entries[index].me_key != name) {
        if ((index = pyl_key_index(keys, name)) < 0)
            return NULL;
        *hint = (uint32_t)index;
    }
    if (!dict->ma_values)
        return entries[index].me_value;
    PyObject **values = dict->ma_values->values;
    return values[index];
}

/* Whether a store needs no more than the table to change: nothing watches the dict, and the collector knows of it if it
 * must. On 3.11 each change takes a version from a counter that is the interpreter's. */
PYL_INLINE int pyl_is_quiet_dict(PyDictObject *dict, int holds_container) {
#if PYL_SINCE_314
    (void)holds_container;
    return !(dict->_ma_watcher_tag & DICT_WATCHER_MASK);
#elif PYL_SINCE_312
    return !(dict->ma_version_tag & ((1 << DICT_MAX_WATCHERS) - 1)) &&
           (_PyObject_GC_IS_TRACKED((PyObject *)dict) || !holds_container);
#else
    (void)dict;
    (void)holds_container;
    return 0;
#endif
}

PYL_INLINE void pyl_count_change(PyDictObject *dict) {
#if PYL_SINCE_312 && !PYL_SINCE_314
    dict->ma_version_tag += DICT_VERSION_INCREMENT;
#else
    (void)dict;
#endif
}

/* Shared keys are only ever added, so an index stays true, and so does its absence while their number is the same. */
PYL_OUTLINE void pyl_lookup_seek_key(PylLookup *lookup, PyTypeObject *type) {
    PyDictKeysObject *keys = pyl_shared_keys(type);
    lookup->index = (int8_t)pyl_key_index(keys, lookup->name);
    lookup->key_count = (int8_t)keys->dk_nentries;
}

PYL_INLINE PylAccess pyl_classify(PylLookup *lookup, PyTypeObject *type, int is_write) {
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
    if (kind == &PyMemberDescr_Type && PyDescr_NAME(found) == lookup->name &&
        PyType_IsSubtype(type, PyDescr_TYPE(found))) {
        PyMemberDef *member = ((PyMemberDescrObject *)found)->d_member;
        if (member->type == T_OBJECT_EX && !(member->flags & (is_write ? ~0 : ~READONLY))) {
            lookup->slot_offset = (int32_t)member->offset;
            return PYL_ACCESS_SLOT;
        }
    }
    return kind->tp_descr_get ? PYL_ACCESS_DESCRIPTOR : PYL_ACCESS_GENERIC;
}

/* The `tp_getattro` of this module's extension types that have `__getattr__` and no `__getattribute__`, or NULL. */
static getattrofunc pyl_getattr_slot;

PYL_INLINE PylAccess pyl_classify_read(PylLookup *lookup, PyTypeObject *type, PyObject *getattribute) {
    getattrofunc getter = type->tp_getattro;
    PylAccess access = pyl_classify(lookup, type, 0);
    if (getter == PyObject_GenericGetAttr)
        return access;
    int has_fallback = getter == PyModule_Type.tp_getattro || (getter && getter == pyl_getattr_slot);
    if (getattribute && Py_IS_TYPE(getattribute, &PyWrapperDescr_Type)) {
        getter = (getattrofunc)((PyWrapperDescrObject *)getattribute)->d_wrapped;
        has_fallback = getter == PyObject_GenericGetAttr || getter == pyl_getattr_slot;
    }
    if (getter == PyType_Type.tp_getattro && PyType_FastSubclass(type, Py_TPFLAGS_TYPE_SUBCLASS) &&
        access == PYL_ACCESS_INSTANCE)
        return PYL_ACCESS_CLASS;
    /* `__getattr__` must hear of any AttributeError, so only what cannot raise one may bypass it. */
    PyObject *found = lookup->found;
    int is_inert = !found || !Py_TYPE(found)->tp_descr_get || PyFunction_Check(found);
    if (has_fallback && (access == PYL_ACCESS_SLOT || (access == PYL_ACCESS_INSTANCE && is_inert)))
        return access;
    return PYL_ACCESS_GENERIC;
}

PYL_INLINE PylLookup *pyl_lookup_place(uint32_t version, PyObject *name) {
    return &pyl.shared->lookups[(version * 37 ^ (uintptr_t)name >> 4) % PYL_LOOKUP_COUNT];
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

PYL_OUTLINE PylLookup *pyl_lookup_fill(PyTypeObject *type, PyObject *name) {
    static PylLookup unknown = {.read = PYL_ACCESS_GENERIC, .write = PYL_ACCESS_GENERIC};
    if (!(type->tp_flags & Py_TPFLAGS_READY) || !pyl_has_plain_bases(type))
        return &unknown;
    /* This also gives the type a version, if it can have one. */
    PyObject *getattribute = _PyType_Lookup(type, PYL_NAME(__getattribute__));
    uint32_t version = pyl_type_version(type);
    PyObject *found = version ? _PyType_Lookup(type, name) : NULL;
    if (!version || version != pyl_type_version(type))
        return &unknown;
    PylLookup *lookup = pyl_lookup_place(version, name);
    *lookup = (PylLookup){.version = version, .index = -1, .key_count = -1, .name = name, .found = found};
    if (type->tp_flags & Py_TPFLAGS_MANAGED_DICT)
        lookup->dict_offset = PYL_MANAGED_DICT_OFFSET;
    else if (type->tp_dictoffset < 0)
        return lookup;
    else
        lookup->dict_offset = (int32_t)type->tp_dictoffset;
    if (pyl_has_shared_keys(type))
        pyl_lookup_seek_key(lookup, type);
    lookup->read = pyl_classify_read(lookup, type, type->tp_getattro == pyl.getattr_hook ? getattribute : NULL);
    if (type->tp_setattro == PyObject_GenericSetAttr)
        lookup->write = pyl_classify(lookup, type, 1);
    /* Traces count on it that a read gives what was stored in place. */
    if ((lookup->write == PYL_ACCESS_INSTANCE || lookup->write == PYL_ACCESS_SLOT) && lookup->read != lookup->write)
        lookup->write = PYL_ACCESS_GENERIC;
    return lookup;
}

/* What is cached, or else NULL. It calls nothing, so a function that starts with it needs no prologue. */
PYL_INLINE PylLookup *pyl_cached_lookup(PyTypeObject *type, PyObject *name) {
    uint32_t version = type->tp_version_tag;
    PylLookup *lookup = pyl_lookup_place(version, name);
    return PYL_LIKELY(lookup->version == version && lookup->name == name) ? lookup : NULL;
}

/* `name` is interned and never freed. The next lookup, or any unknown code, may overwrite the result. For a type
 * without a version it says nothing: its `version` is 0. */
PYL_INLINE PylLookup *pyl_lookup(PyTypeObject *type, PyObject *name) {
    PylLookup *lookup = pyl_cached_lookup(type, name);
    return PYL_LIKELY(lookup) ? lookup : pyl_lookup_fill(type, name);
}

/* Lends the special method if it is a Python function, which can be called with the instance as its first argument. */
PYL_INLINE PyObject *pyl_special_function(PyTypeObject *type, PyObject *name) {
    if (!(type->tp_flags & Py_TPFLAGS_HEAPTYPE))
        return NULL;
    PyObject *found = pyl_lookup(type, name)->found;
    return found && PyFunction_Check(found) ? found : NULL;
}
