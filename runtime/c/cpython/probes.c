/* Finds and stores strs and ints in dicts and sets, for as long as no comparison could run unknown code. */

typedef enum { PYL_UNSURE = -1, PYL_ABSENT, PYL_PRESENT } PylPresence;

/* The hash of what hashes by its address, or else -1. CPython rotates the address, whose low bits are zero. */
PYL_INLINE Py_hash_t pyl_address_hash(PyObject *key) {
    uintptr_t address = (uintptr_t)key;
    return Py_TYPE(key)->tp_hash == PyBaseObject_Type.tp_hash ? (Py_hash_t)(address >> 4 | address << 60) : -1;
}

/* The hash of an exact str, of a plain int or of what hashes by its address, or else -1. */
PYL_INLINE Py_hash_t pyl_plain_hash(PyObject *key) {
    int64_t whole;
    if (pyl_is_ready_string(key))
        return pyl_string_hash(key) != -1 ? pyl_string_hash(key) : PyObject_Hash(key);
    if (pyl_read_int(key, &whole))
        return whole;
    return pyl_address_hash(key);
}

/* For two keys with one hash. `wanted` has a plain hash, or is NULL for the int that is the hash. */
PYL_INLINE PylPresence pyl_match_key(PyObject *key, PyObject *wanted, Py_hash_t hash) {
    int64_t whole;
    if (key == wanted)
        return PYL_PRESENT;
    if (wanted && PyUnicode_CheckExact(wanted))
        return pyl_is_ready_string(key) ? (PylPresence)pyl_strings_are_equal(key, wanted) : PYL_UNSURE;
    return (!wanted || PyLong_CheckExact(wanted)) && pyl_read_int(key, &whole) && whole == hash ? PYL_PRESENT
                                                                                                : PYL_UNSURE;
}

/* Gives in `*value` where the key's value is, if it is present. */
PYL_INLINE PylPresence pyl_probe_dict(PyDictObject *dict, PyObject *wanted, Py_hash_t hash, PyObject ***value) {
    PyDictKeysObject *keys = dict->ma_keys;
    if (hash == -1 || dict->ma_values)
        return PYL_UNSURE;
    int has_only_strings = DK_IS_UNICODE(keys);
    if (has_only_strings && !(wanted && PyUnicode_CheckExact(wanted)))
        return !wanted || PyLong_CheckExact(wanted) ? PYL_ABSENT : PYL_UNSURE;
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)hash;
    for (size_t i = perturbation & mask;; i = pyl_next_probe(i, &perturbation) & mask) {
        Py_ssize_t index = pyl_entry_index(keys, i);
        if (index == DKIX_EMPTY)
            return PYL_ABSENT;
        PylPresence presence = PYL_ABSENT;
        if (index >= 0 && has_only_strings) {
            PyDictUnicodeEntry *entry = DK_UNICODE_ENTRIES(keys) + index;
            *value = &entry->me_value;
            if (entry->me_key == wanted || pyl_string_hash(entry->me_key) == hash)
                presence = pyl_match_key(entry->me_key, wanted, hash);
        } else if (index >= 0 && DK_ENTRIES(keys)[index].me_hash == hash) {
            *value = &DK_ENTRIES(keys)[index].me_value;
            presence = pyl_match_key(DK_ENTRIES(keys)[index].me_key, wanted, hash);
        }
        if (presence != PYL_ABSENT)
            return presence;
    }
}

/* Where a search of a dict ended. */
typedef struct {
    Py_hash_t hash;
    size_t place;
    PyObject **value;
} PylGlance;

/* The same for the commonest cases, with no call: a small table, and a small int or the very str that is the key. */
PYL_INLINE PylPresence pyl_glance_at_dict(PyDictObject *dict, PyObject *wanted, PylGlance *end) {
    PyDictKeysObject *keys = dict->ma_keys;
    const int8_t *indices = (const int8_t *)keys->dk_indices;
    int has_only_strings = keys->dk_kind == DICT_KEYS_UNICODE;
    if (keys->dk_log2_size >= 8 || dict->ma_values)
        return PYL_UNSURE;
    if (has_only_strings && PyUnicode_CheckExact(wanted))
        end->hash = pyl_string_hash(wanted);
    else if (!has_only_strings && PyLong_CheckExact(wanted) && pyl_digit_count(wanted) <= 1)
        end->hash = pyl_sign(wanted) * PYL_DIGITS(wanted)[0];
    else
        return PYL_UNSURE;
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)end->hash;
    for (end->place = perturbation & mask; end->hash != -1;
         end->place = pyl_next_probe(end->place, &perturbation) & mask) {
        Py_ssize_t index = indices[end->place];
        if (index == DKIX_EMPTY)
            return PYL_ABSENT;
        if (index >= 0 && has_only_strings) {
            PyDictUnicodeEntry *entry = (PyDictUnicodeEntry *)(indices + mask + 1) + index;
            end->value = &entry->me_value;
            if (entry->me_key == wanted || pyl_string_hash(entry->me_key) == end->hash)
                return entry->me_key == wanted ? PYL_PRESENT : PYL_UNSURE;
        } else if (index >= 0) {
            PyDictKeyEntry *entry = (PyDictKeyEntry *)(indices + mask + 1) + index;
            end->value = &entry->me_value;
            if (entry->me_hash == end->hash)
                return entry->me_key == wanted ? PYL_PRESENT : pyl_match_key(entry->me_key, NULL, end->hash);
        }
    }
    return PYL_UNSURE;
}

/* Lends the value if the key is present. */
PYL_OUTLINE PylPresence pyl_find_in_dict(PyObject *dict, PyObject *key, PyObject **value) {
    PyObject **place = NULL;
    PylPresence presence = pyl_probe_dict((PyDictObject *)dict, key, pyl_plain_hash(key), &place);
    if (presence == PYL_PRESENT)
        *value = *place;
    return presence;
}

PYL_INLINE size_t pyl_free_place(PyDictKeysObject *keys, Py_hash_t hash) {
    size_t mask = ((size_t)1 << keys->dk_log2_size) - 1, perturbation = (size_t)hash, place = perturbation & mask;
    while (pyl_entry_index(keys, place) >= 0)
        place = pyl_next_probe(place, &perturbation) & mask;
    return place;
}

/* The key is absent, and the table has room for its kind. Steals the value. */
PYL_INLINE void pyl_add_entry(PyDictObject *dict, size_t place, PyObject *key, Py_hash_t hash, PyObject *value) {
    PyDictKeysObject *keys = dict->ma_keys;
    Py_INCREF(key);
    dict->ma_used++;
    Py_ssize_t index = keys->dk_nentries++;
    void *indices = keys->dk_indices;
    if (keys->dk_log2_size < 8)
        ((int8_t *)indices)[place] = (int8_t)index;
    else if (keys->dk_log2_size < 16)
        ((int16_t *)indices)[place] = (int16_t)index;
    else
        ((int32_t *)indices)[place] = (int32_t)index;
    if (DK_IS_UNICODE(keys))
        DK_UNICODE_ENTRIES(keys)[index] = (PyDictUnicodeEntry){key, value};
    else
        DK_ENTRIES(keys)[index] = (PyDictKeyEntry){hash, key, value};
    keys->dk_usable--;
    keys->dk_version = 0;
}

/* Tells whether it has stored the value, which it then steals. */
PYL_OUTLINE int pyl_store_in_dict(PyDictObject *dict, PyObject *key, PyObject *value) {
    Py_hash_t hash =
        pyl_is_quiet_dict(dict, PyType_IS_GC(Py_TYPE(key)) | PyType_IS_GC(Py_TYPE(value))) ? pyl_plain_hash(key) : -1;
    if (dict->ma_keys == pyl.empty_table && hash != -1 && pyl_start_table(dict, PyUnicode_CheckExact(key))) {
        pyl_count_change(dict);
        pyl_add_entry(dict, (size_t)hash % (1 << PYL_SMALLEST_TABLE), key, hash, value);
        return 1;
    }
    PyObject **place = NULL;
    PyDictKeysObject *keys = dict->ma_keys;
    PylPresence presence = pyl_probe_dict(dict, key, hash, &place);
    int has_room =
        keys->dk_usable > 0 && keys->dk_log2_size < 32 && (PyUnicode_CheckExact(key) || !DK_IS_UNICODE(keys));
    if (presence == PYL_UNSURE || (presence == PYL_ABSENT && !has_room))
        return 0;
    pyl_count_change(dict);
    if (presence == PYL_PRESENT)
        pyl_replace_word(place, value);
    else
        pyl_add_entry(dict, pyl_free_place(keys, hash), key, hash, value);
    return 1;
}

/* Probes in the order of CPython's `set_lookkey`. Gives in `*last_seen` the entry that it ends at. */
PYL_INLINE PylPresence pyl_probe_set(PySetObject *set, PyObject *wanted, Py_hash_t hash, setentry **last_seen) {
    const size_t linear_probes = 9;
    size_t mask = (size_t)set->mask, perturbation = (size_t)hash;
    for (size_t i = perturbation & mask; hash != -1; i = pyl_next_probe(i, &perturbation) & mask) {
        setentry *entry = set->table + i, *last = entry + (i + linear_probes <= mask ? linear_probes : 0);
        for (; entry <= last; entry++) {
            *last_seen = entry;
            if (!entry->key)
                return PYL_ABSENT;
            PylPresence presence = entry->hash == hash ? pyl_match_key(entry->key, wanted, hash) : PYL_ABSENT;
            if (presence != PYL_ABSENT)
                return presence;
        }
    }
    return PYL_UNSURE;
}

PYL_OUTLINE PylPresence pyl_find_in_set(PySetObject *set, PyObject *wanted) {
    setentry *entry;
    return pyl_probe_set(set, wanted, pyl_plain_hash(wanted), &entry);
}

/* PySet_Add. That is left to grow the table, and to choose among the places of removed keys. */
PYL_OUTLINE int pyl_add_to_set(PyObject *object, PyObject *key) {
    PySetObject *set = (PySetObject *)object;
    setentry *entry = NULL;
    Py_hash_t hash = pyl_plain_hash(key);
    PylPresence presence = pyl_probe_set(set, key, hash, &entry);
    if (presence == PYL_PRESENT)
        return 0;
    if (presence == PYL_UNSURE || set->fill != set->used || (set->fill + 1) * 5 >= set->mask * 3)
        return PySet_Add(object, key);
    entry->key = Py_NewRef(key);
    entry->hash = hash;
    set->used = ++set->fill;
    return 0;
}

PYL_INLINE PylPresence pyl_find_in_sequence(PyObject *wanted, PyObject **items, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        int is_equal = items[i] == wanted ? 1 : pyl_compare_plain(Py_EQ, items[i], wanted);
        if (is_equal)
            return (PylPresence)is_equal;
    }
    return PYL_ABSENT;
}

PYL_OUTLINE int pyl_peek_contains_slowly(PyObject *item, PyObject *container) {
    PyTypeObject *type = Py_TYPE(container);
    PyObject *value;
    if (type == &PyDict_Type)
        return pyl_find_in_dict(container, item, &value);
    if (type == &PyTuple_Type || type == &PyList_Type)
        return pyl_find_in_sequence(item, PySequence_Fast_ITEMS(container), Py_SIZE(container));
    if (type == &PySet_Type || type == &PyFrozenSet_Type)
        return pyl_find_in_set((PySetObject *)container, item);
    return pyl_is_ready_string(container) && pyl_is_ready_string(item) ? PyUnicode_Contains(container, item) : -1;
}

/* Tries the first place of a set for an object that hashes by its address, or for a str. */
PYL_INLINE PylPresence pyl_glance_at_set(PySetObject *set, PyObject *wanted) {
    Py_hash_t hash = PyUnicode_CheckExact(wanted) ? pyl_string_hash(wanted) : pyl_address_hash(wanted);
    PyObject *key = set->table[hash & set->mask].key;
    return hash == -1 ? PYL_UNSURE : key == wanted ? PYL_PRESENT : key ? PYL_UNSURE : PYL_ABSENT;
}

PYL_API int pyl_peek_contains(PyObject *item, PyObject *container) {
    PylGlance end;
    PylPresence presence = PyDict_CheckExact(container)     ? pyl_glance_at_dict((PyDictObject *)container, item, &end)
                           : PyAnySet_CheckExact(container) ? pyl_glance_at_set((PySetObject *)container, item)
                                                            : PYL_UNSURE;
    return presence == PYL_UNSURE ? pyl_peek_contains_slowly(item, container) : presence;
}

PYL_OUTLINE PyObject *pyl_peek_get_slowly(PyObject *dict, PyObject *key, PyObject *fallback) {
    PyObject *value = NULL;
    PylPresence presence = PyDict_Check(dict) ? pyl_find_in_dict(dict, key, &value) : PYL_UNSURE;
    return presence == PYL_PRESENT ? value : presence == PYL_ABSENT ? fallback : NULL;
}

PYL_API PyObject *pyl_peek_get(PyObject *dict, PyObject *key, PyObject *fallback) {
    PylGlance end = {0};
    PylPresence presence = PyDict_Check(dict) ? pyl_glance_at_dict((PyDictObject *)dict, key, &end) : PYL_UNSURE;
    return presence == PYL_PRESENT  ? *end.value
           : presence == PYL_ABSENT ? fallback
                                    : pyl_peek_get_slowly(dict, key, fallback);
}
