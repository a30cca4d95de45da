/* Frees the commonest containers without CPython's general machinery, and keeps their memory for the next ones.
 *
 * As with CPython's own free lists, a block that is kept still counts as allocated for the collector. From 3.14 the
 * collector has more to account for, and a debug build must see every object come and go. */

#define PYL_RECYCLES (!PYL_SINCE_314 && !PYL_COUNTS_REFERENCES)
#define PYL_POOL_ROOM 64
/* Past this, CPython's own deallocators take over, which defer what is nested too deeply. */
#define PYL_DEEPEST_FREE 24

static int pyl_free_depth;

PYL_INLINE void *pyl_pool_take(PylPool *pool) {
    void *block = pool->first;
    if (block) {
        memcpy(&pool->first, block, sizeof block);
        pool->count--;
    }
    return block;
}

PYL_INLINE void pyl_pool_give(PylPool *pool, void *block) {
    memcpy(block, &pool->first, sizeof block);
    pool->first = block;
    pool->count++;
}

/* The collector counts the objects that are made, less those that are freed, and runs when there are enough. */
PYL_INLINE struct gc_generation *pyl_youngest(void) {
    return (struct gc_generation *)pyl.youngest_generation;
}

/* Keeps or frees the block of a collected object that is no longer tracked. Its size counts from its start. */
PYL_INLINE void pyl_free_block(void *block, size_t size) {
    size_t words = size / sizeof(void *);
    if (PYL_LIKELY(words < PYL_POOL_COUNT && pyl.shared->object_pools[words].count < PYL_POOL_ROOM)) {
        pyl_pool_give(&pyl.shared->object_pools[words], block);
    } else {
        pyl_youngest()->count -= pyl_youngest()->count > 0;
        PyObject_Free(block);
    }
}

/* Gives NULL where a collection may be due, which is for CPython to see to. */
PYL_OUTLINE void *pyl_allocate_block(size_t size) {
    void *block = pyl_youngest()->count < pyl_youngest()->threshold ? PyObject_Malloc(size) : NULL;
    pyl_youngest()->count += block != NULL;
    return block;
}

PYL_INLINE void pyl_track(PyObject *object) {
    PyGC_Head *head = (PyGC_Head *)object - 1, *young = pyl.youngest_generation, *last = (PyGC_Head *)young->_gc_prev;
    last->_gc_next = young->_gc_prev = (uintptr_t)head;
    head->_gc_prev = (uintptr_t)last;
    head->_gc_next = (uintptr_t)young;
}

/* Whether the collector must know of a dict that holds this. */
PYL_INLINE int pyl_may_be_in_cycle(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    return PyType_IS_GC(type) && (!type->tp_is_gc || type->tp_is_gc(object)) &&
           (type != &PyTuple_Type || ((PyGC_Head *)object - 1)->_gc_next);
}

PYL_INLINE int pyl_has_block(size_t size) {
    return PYL_RECYCLES && pyl.shared->object_pools[size / sizeof(void *)].first;
}

/* An object that is not tracked yet, or NULL if CPython must make it. `prefix` is the room that precedes it. */
PYL_INLINE PyObject *pyl_reuse_untracked(PyTypeObject *type, size_t prefix, size_t size) {
    size_t words = (prefix + size) / sizeof(void *);
    if (!PYL_RECYCLES || words >= PYL_POOL_COUNT)
        return NULL;
    char *block = (char *)pyl_pool_take(&pyl.shared->object_pools[words]);
    if (PYL_UNLIKELY(!block) && !(block = (char *)pyl_allocate_block(prefix + size)))
        return NULL;
    PyObject *object = (PyObject *)(block + prefix);
    object->ob_refcnt = 1;
    object->ob_type = type;
    return object;
}

/* The same, but tracked already, so that it must be filled before anything else runs. */
PYL_INLINE PyObject *pyl_reuse(PyTypeObject *type, size_t prefix, size_t size) {
    PyObject *object = pyl_reuse_untracked(type, prefix, size);
    if (object)
        pyl_track(object);
    return object;
}

PYL_INLINE void pyl_untrack(PyObject *object) {
#if PYL_RECYCLES
    if (_PyObject_GC_IS_TRACKED(object))
        _PyObject_GC_UNTRACK(object);
#else
    PyObject_GC_UnTrack(object);
#endif
}

PYL_INLINE size_t pyl_tuple_size(Py_ssize_t count) {
    return offsetof(PyTupleObject, ob_item) + (size_t)count * sizeof(PyObject *);
}

/* Its items must be set before anything else runs. */
PYL_INLINE PyObject *pyl_new_tuple(Py_ssize_t count) {
    PyObject *tuple = count ? pyl_reuse(&PyTuple_Type, sizeof(PyGC_Head), pyl_tuple_size(count)) : NULL;
    if (!tuple)
        return PyTuple_New(count);
    ((PyVarObject *)tuple)->ob_size = count;
    return tuple;
}

/* The same holds for a list. */
PYL_INLINE PyObject *pyl_new_list(Py_ssize_t count) {
    PyObject **items = NULL;
    if (PYL_RECYCLES && count && count <= PYL_MOST_POOLED_ITEMS &&
        !(items = (PyObject **)pyl_pool_take(&pyl.shared->item_pools[count])))
        items = (PyObject **)PyMem_Malloc((size_t)count * sizeof *items);
    PyObject *list = items || !count ? pyl_reuse(&PyList_Type, sizeof(PyGC_Head), sizeof(PyListObject)) : NULL;
    if (PYL_UNLIKELY(!list)) {
        PyMem_Free(items);
        return PyList_New(count);
    }
    ((PyListObject *)list)->ob_item = items;
    ((PyVarObject *)list)->ob_size = ((PyListObject *)list)->allocated = count;
    return list;
}

PYL_INLINE void pyl_free_items(PyListObject *list) {
    if (!list->ob_item)
        return;
    size_t room = (size_t)list->allocated;
    if (PYL_RECYCLES && room - 1 < PYL_MOST_POOLED_ITEMS && pyl.shared->item_pools[room].count < PYL_POOL_ROOM)
        pyl_pool_give(&pyl.shared->item_pools[room], list->ob_item);
    else
        PyMem_Free(list->ob_item);
}

/* Its characters must be set before anything else runs. */
PYL_INLINE PyObject *pyl_new_ascii(Py_ssize_t length) {
    PyObject *string =
        length <= PYL_MOST_POOLED_CHARACTERS ? (PyObject *)pyl_pool_take(&pyl.shared->text_pools[length]) : NULL;
    if (!string)
        return PyUnicode_New(length, 127);
    string->ob_refcnt = 1;
    ((PyASCIIObject *)string)->hash = -1;
    return string;
}

PYL_INLINE PyObject *pyl_new_dict(void) {
#if PYL_RECYCLES && PYL_SINCE_312
    /* A dict is tracked only once it holds a container. */
    PyObject *dict = pyl_reuse_untracked(&PyDict_Type, sizeof(PyGC_Head), sizeof(PyDictObject));
    if (dict) {
        ((PyGC_Head *)dict)[-1] = (PyGC_Head){0};
        *(PyDictObject *)dict = (PyDictObject){.ob_base = *dict, .ma_keys = pyl.empty_table};
        return dict;
    }
#endif
    return PyDict_New();
}

#define PYL_SMALLEST_TABLE 3
#define PYL_SMALLEST_TABLE_ROOM 5

#if PYL_SINCE_313
#define pyl_allocate_table PyMem_Calloc
#define pyl_free_table PyMem_Free
#else
#define pyl_allocate_table PyObject_Calloc
#define pyl_free_table PyObject_Free
#endif

PYL_OUTLINE PyDictKeysObject *pyl_new_smallest_table(int has_only_strings) {
    size_t entry_size = has_only_strings ? sizeof(PyDictUnicodeEntry) : sizeof(PyDictKeyEntry);
    PyDictKeysObject *keys = (PyDictKeysObject *)pyl_allocate_table(1, sizeof *keys + (1 << PYL_SMALLEST_TABLE) +
                                                                           PYL_SMALLEST_TABLE_ROOM * entry_size);
    if (keys) {
        keys->dk_log2_size = keys->dk_log2_index_bytes = PYL_SMALLEST_TABLE;
        keys->dk_kind = has_only_strings ? DICT_KEYS_UNICODE : DICT_KEYS_GENERAL;
    }
    return keys;
}

/* Gives a dict that never held anything the table that CPython would, and tells whether it did. */
PYL_INLINE int pyl_start_table(PyDictObject *dict, int has_only_strings) {
    PyDictKeysObject *keys = (PyDictKeysObject *)pyl_pool_take(&pyl.shared->table_pools[has_only_strings]);
    if (!keys && !(PYL_RECYCLES && (keys = pyl_new_smallest_table(has_only_strings))))
        return 0;
    void *indices = keys->dk_indices;
    memset(indices, DKIX_EMPTY, 1 << PYL_SMALLEST_TABLE);
    keys->dk_refcnt = 1;
    keys->dk_version = 0;
    keys->dk_usable = PYL_SMALLEST_TABLE_ROOM;
    keys->dk_nentries = 0;
    dict->ma_keys = keys;
    return 1;
}

PYL_INLINE PyObject *pyl_new_set(void) {
    PySetObject *set = (PySetObject *)pyl_reuse(&PySet_Type, sizeof(PyGC_Head), sizeof(PySetObject));
    if (!set)
        return PySet_New(NULL);
    /* In two parts, since compilers clear more than this at once with a slow instruction. */
    memset(set->smalltable, 0, sizeof set->smalltable / 2);
    __asm__("" : : "r"(set) : "memory");
    memset(set->smalltable + PySet_MINSIZE / 2, 0, sizeof set->smalltable / 2);
    set->fill = set->used = set->finger = 0;
    set->mask = PySet_MINSIZE - 1;
    set->table = set->smalltable;
    set->hash = -1;
    set->weakreflist = NULL;
    return (PyObject *)set;
}

PYL_INLINE PyObject *pyl_new_cell(void) {
    PyObject *cell = pyl_reuse(&PyCell_Type, sizeof(PyGC_Head), sizeof(PyCellObject));
    if (!cell)
        return PyCell_New(NULL);
    ((PyCellObject *)cell)->ob_ref = NULL;
    return cell;
}

static vectorcallfunc pyl_method_vectorcall;

PYL_INLINE vectorcallfunc *pyl_builtin_vectorcall(const PyMethodDef *definition) {
    static vectorcallfunc by_convention[2 * 16];
    return &by_convention[(definition->ml_flags & 15) | (definition->ml_flags & METH_FASTCALL ? 16 : 0)];
}

/* CPython exports neither kind's `vectorcall`, so each is taken from a method that it has bound. */
PYL_INLINE void pyl_learn_bound_method(PyObject *found, PyObject *bound) {
    if (Py_IS_TYPE(found, &PyMethodDescr_Type) && PyCFunction_CheckExact(bound))
        *pyl_builtin_vectorcall(((PyCFunctionObject *)bound)->m_ml) = ((PyCFunctionObject *)bound)->vectorcall;
    else if (PyMethod_Check(bound))
        pyl_method_vectorcall = ((PyMethodObject *)bound)->vectorcall;
}

/* What a Python function or a builtin type's method gives when it is read through `object`, or else NULL. */
PYL_INLINE PyObject *pyl_reuse_bound_method(PyObject *found, PyObject *object) {
    PyMethodDef *definition = Py_IS_TYPE(found, &PyMethodDescr_Type) ? ((PyMethodDescrObject *)found)->d_method : NULL;
    vectorcallfunc call = definition ? *pyl_builtin_vectorcall(definition) : NULL;
    PyObject *bound = NULL;
    if (call && PyObject_TypeCheck(object, PyDescr_TYPE(found)) && !(definition->ml_flags & METH_METHOD) &&
        (bound = pyl_reuse(&PyCFunction_Type, sizeof(PyGC_Head), sizeof(PyCFunctionObject)))) {
        *(PyCFunctionObject *)bound = (PyCFunctionObject){*bound, definition, Py_NewRef(object), NULL, NULL, call};
    } else if (PyFunction_Check(found) && pyl_method_vectorcall && object != Py_None &&
               (bound = pyl_reuse(&PyMethod_Type, sizeof(PyGC_Head), sizeof(PyMethodObject)))) {
        *(PyMethodObject *)bound =
            (PyMethodObject){*bound, Py_NewRef(found), Py_NewRef(object), NULL, pyl_method_vectorcall};
    }
    return bound;
}

/* The managed dict and list of weak references, and the collector's links. */
#define PYL_INSTANCE_PREFIX (2 * sizeof(PyObject *) + sizeof(PyGC_Head))

/* Of an instance that holds its attributes inline, with a byte for the order of each. */
PYL_INLINE size_t pyl_inline_size(size_t capacity) {
    return sizeof(PyObject) + (1 + capacity + (capacity + 7) / 8) * sizeof(PyObject *);
}

PYL_INLINE int pyl_has_only_slots(PyTypeObject *type) {
    return !type->tp_dictoffset && !type->tp_weaklistoffset && PyType_IS_GC(type) &&
           !(type->tp_flags & Py_TPFLAGS_MANAGED_DICT);
}

PYL_INLINE void pyl_move_items(PyObject **target, PyObject *const *items, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = items[i];
        __asm__("" : "+r"(item)); /* Too few words to be worth a call of memcpy. */
        target[i] = item;
    }
}

PYL_INLINE void pyl_clear_words(PyObject **words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        PyObject *nothing = NULL;
        __asm__("" : "+r"(nothing)); /* Too few words to be worth a call of memset. */
        words[i] = nothing;
    }
}

/* What `object.__new__` does, for a class that is not abstract. */
PYL_INLINE PyObject *pyl_new_instance(PyTypeObject *type) {
    PyObject *instance = NULL;
    if (type->tp_dealloc != pyl.class_dealloc)
        return type->tp_new(type, pyl.empty_tuple, NULL);
#if PYL_SINCE_313
    /* The room that instances get shrinks with each of the first few. */
    PyDictKeysObject *keys = ((PyHeapTypeObject *)type)->ht_cached_keys;
    if (pyl_has_shared_keys(type) && keys->dk_usable <= 1) {
        size_t capacity = (size_t)(keys->dk_nentries + keys->dk_usable);
        if ((instance = pyl_reuse(type, PYL_INSTANCE_PREFIX, pyl_inline_size(capacity)))) {
            PyDictValues *values = _PyObject_InlineValues(instance);
            memset((char *)instance - PYL_INSTANCE_PREFIX, 0, PYL_INSTANCE_PREFIX - sizeof(PyGC_Head));
            values->capacity = (uint8_t)capacity;
            values->size = 0;
            values->embedded = values->valid = 1;
            pyl_clear_words(values->values, capacity);
        }
    }
#endif
    size_t size = (size_t)type->tp_basicsize;
    if (!instance && pyl_has_only_slots(type) && (instance = pyl_reuse(type, sizeof(PyGC_Head), size)))
        pyl_clear_words((PyObject **)(instance + 1), (size - sizeof(PyObject)) / sizeof(PyObject *));
    if (!instance)
        return PYL_SINCE_313 ? type->tp_alloc(type, 0) : type->tp_new(type, pyl.empty_tuple, NULL);
    Py_INCREF(type);
    return instance;
}

PYL_INLINE void pyl_discard_unless_null(PyObject *object) {
    if (object)
        pyl_discard(object);
}

/* Each of these frees in CPython's order, or gives 0 and leaves the object alone. */

PYL_INLINE int pyl_recycle_tuple(PyObject *tuple) {
    pyl_untrack(tuple);
    for (Py_ssize_t i = Py_SIZE(tuple); i-- > 0;)
        pyl_discard_unless_null(((PyTupleObject *)tuple)->ob_item[i]);
    pyl_free_block((PyGC_Head *)tuple - 1, sizeof(PyGC_Head) + pyl_tuple_size(Py_SIZE(tuple)));
    return 1;
}

PYL_INLINE int pyl_recycle_list(PyListObject *list) {
    pyl_untrack((PyObject *)list);
    for (Py_ssize_t i = Py_SIZE(list); i-- > 0;)
        pyl_discard_unless_null(list->ob_item[i]);
    pyl_free_items(list);
    pyl_free_block((PyGC_Head *)list - 1, sizeof(PyGC_Head) + sizeof *list);
    return 1;
}

/* A pooled table's entries are all zero. */
PYL_INLINE int pyl_recycle_dict(PyDictObject *dict) {
#if PYL_RECYCLES && PYL_SINCE_312
    PyDictKeysObject *keys = dict->ma_keys;
    if (dict->ma_values || dict->ma_version_tag & ((1 << DICT_MAX_WATCHERS) - 1) ||
        (keys != pyl.empty_table && keys->dk_refcnt != 1))
        return 0;
    pyl_untrack((PyObject *)dict);
    if (keys != pyl.empty_table) {
        size_t hash_words = !DK_IS_UNICODE(keys);
        PyObject **words = (PyObject **)_DK_ENTRIES(keys);
        for (Py_ssize_t i = keys->dk_nentries; i > 0; i--, words += hash_words + 2) {
            pyl_discard_unless_null(words[hash_words]);
            pyl_discard_unless_null(words[hash_words + 1]);
            words[0] = words[hash_words] = words[hash_words + 1] = NULL;
        }
        PylPool *tables = &pyl.shared->table_pools[!hash_words];
        if (keys->dk_log2_size == PYL_SMALLEST_TABLE && tables->count < PYL_POOL_ROOM)
            pyl_pool_give(tables, keys);
        else
            pyl_free_table(keys);
    }
    pyl_free_block((PyGC_Head *)dict - 1, sizeof(PyGC_Head) + sizeof *dict);
    return 1;
#else
    (void)dict;
    return 0;
#endif
}

PYL_INLINE int pyl_recycle_set(PySetObject *set) {
    if (set->weakreflist)
        return 0;
    pyl_untrack((PyObject *)set);
    setentry *entry = set->table;
    /* The entry of a key that was removed has this hash, and no reference. */
    for (Py_ssize_t left = set->used; left > 0; entry++) {
        if (entry->key && entry->hash != -1) {
            left--;
            pyl_discard(entry->key);
        }
    }
    if (set->table != set->smalltable)
        PyMem_Free(set->table);
    pyl_free_block((PyGC_Head *)set - 1, sizeof(PyGC_Head) + sizeof *set);
    return 1;
}

PYL_INLINE int pyl_recycle_text(PyObject *string) {
    size_t length = (size_t)PyUnicode_GET_LENGTH(string);
    if (!PYL_SINCE_312 || !PyUnicode_IS_COMPACT_ASCII(string) || PyUnicode_CHECK_INTERNED(string))
        return 0;
    if (length - 1 < PYL_MOST_POOLED_CHARACTERS && pyl.shared->text_pools[length].count < PYL_POOL_ROOM)
        pyl_pool_give(&pyl.shared->text_pools[length], string);
    else
        PyObject_Free(string);
    return 1;
}

PYL_INLINE int pyl_recycle_cell(PyObject *cell) {
    pyl_untrack(cell);
    pyl_discard_unless_null(PyCell_GET(cell));
    pyl_free_block((PyGC_Head *)cell - 1, sizeof(PyGC_Head) + sizeof(PyCellObject));
    return 1;
}

/* Only a compiled function of which the interpreter has taken no notice, such as that of a generator expression. */
PYL_INLINE int pyl_recycle_function(PyFunctionObject *function) {
    if (function->vectorcall != pyl_compiled_vectorcall || function->func_version || function->func_weakreflist ||
        function->func_kwdefaults || function->func_dict)
        return 0;
#if PYL_SINCE_312
    if (function->func_typeparams)
        return 0;
#endif
    pyl_untrack((PyObject *)function);
    Py_XDECREF(function->func_globals);
    Py_XDECREF(function->func_builtins);
    Py_XDECREF(function->func_module);
    pyl_discard_unless_null(function->func_defaults);
    Py_XDECREF(function->func_doc);
    pyl_discard_unless_null(function->func_closure);
    pyl_discard_unless_null(function->func_annotations);
    Py_DECREF(function->func_code);
    Py_DECREF(function->func_name);
    Py_DECREF(function->func_qualname);
    pyl_free_block((PyGC_Head *)function - 1, sizeof(PyGC_Head) + sizeof *function);
    return 1;
}

PYL_INLINE int pyl_recycle_list_iterator(PyObject *iterator) {
#if PYL_SINCE_312
    pyl_untrack(iterator);
    pyl_discard_unless_null((PyObject *)((_PyListIterObject *)iterator)->it_seq);
    pyl_free_block((PyGC_Head *)iterator - 1, sizeof(PyGC_Head) + sizeof(_PyListIterObject));
#endif
    (void)iterator;
    return PYL_SINCE_312;
}

PYL_INLINE int pyl_recycle_builtin(PyCFunctionObject *builtin) {
    if (builtin->m_weakreflist || builtin->m_module)
        return 0;
    pyl_untrack((PyObject *)builtin);
    pyl_discard_unless_null(builtin->m_self);
    pyl_free_block((PyGC_Head *)builtin - 1, sizeof(PyGC_Head) + sizeof *builtin);
    return 1;
}

PYL_INLINE int pyl_recycle_method(PyMethodObject *method) {
    if (method->im_weakreflist)
        return 0;
    pyl_untrack((PyObject *)method);
    pyl_discard(method->im_func);
    pyl_discard_unless_null(method->im_self);
    pyl_free_block((PyGC_Head *)method - 1, sizeof(PyGC_Head) + sizeof *method);
    return 1;
}

/* Of a frame object that has room for so many variables and temporaries. */
PYL_INLINE size_t pyl_frame_object_size(Py_ssize_t words) {
    return (size_t)PyFrame_Type.tp_basicsize + (size_t)words * sizeof(PyObject *);
}

/* Only one that has outlived its call, as that of a traceback has. */
PYL_INLINE int pyl_recycle_frame(PyFrameObject *object) {
#if PYL_RECYCLES && PYL_SINCE_313
    PylFrame *frame = object->f_frame;
    if (frame != (PylFrame *)object->_f_frame_data || frame->owner != FRAME_OWNED_BY_FRAME_OBJECT)
        return 0;
    size_t size = pyl_frame_object_size(pyl_code_of(frame)->co_nlocalsplus + pyl_code_of(frame)->co_stacksize);
    pyl_untrack((PyObject *)object);
    Py_DECREF(frame->f_executable);
    pyl_discard_unless_null(frame->f_funcobj);
    pyl_discard_unless_null(frame->f_locals);
    PyObject **variables = frame->localsplus;
    for (int i = 0; i < frame->stacktop; i++)
        pyl_discard_unless_null(variables[i]);
    pyl_discard_unless_null((PyObject *)object->f_back);
    Py_XDECREF(object->f_trace);
    Py_XDECREF(object->f_extra_locals);
    Py_XDECREF(object->f_locals_cache);
    pyl_free_block((PyGC_Head *)object - 1, sizeof(PyGC_Head) + size);
    return 1;
#else
    (void)object;
    return 0;
#endif
}

PYL_INLINE int pyl_recycle_traceback(PyTracebackObject *entry) {
    pyl_untrack((PyObject *)entry);
    pyl_discard_unless_null((PyObject *)entry->tb_next);
    pyl_discard_unless_null((PyObject *)entry->tb_frame);
    pyl_free_block((PyGC_Head *)entry - 1, sizeof(PyGC_Head) + sizeof *entry);
    return 1;
}

/* For a builtin class that adds no fields to those of `BaseException`. */
PYL_INLINE int pyl_recycle_exception(PyBaseExceptionObject *exception) {
    pyl_untrack((PyObject *)exception);
    pyl_discard_unless_null(exception->dict);
    pyl_discard_unless_null(exception->args);
    pyl_discard_unless_null(exception->notes);
    pyl_discard_unless_null(exception->traceback);
    pyl_discard_unless_null(exception->cause);
    pyl_discard_unless_null(exception->context);
    pyl_free_block((PyGC_Head *)exception - 1, sizeof(PyGC_Head) + sizeof *exception);
    return 1;
}

PYL_INLINE int pyl_is_plain_exception_type(PyTypeObject *type) {
    PyTypeObject *base = (PyTypeObject *)PyExc_BaseException;
    return type->tp_dealloc == base->tp_dealloc && type->tp_basicsize == sizeof(PyBaseExceptionObject) &&
           type->tp_new == base->tp_new && type->tp_init == base->tp_init && type->tp_free == PyObject_GC_Del &&
           !(type->tp_flags & Py_TPFLAGS_HEAPTYPE);
}

/* Whether it is a class of Python's, whose members are its `__slots__`. Those lie just after its base's fields. */
PYL_INLINE int pyl_is_plain_class(PyTypeObject *type) {
    return type->tp_dealloc == pyl.class_dealloc && (!Py_SIZE(type) || ((PyHeapTypeObject *)type)->ht_slots);
}

/* The first of a class's bases that is not a plain class. */
PYL_INLINE PyTypeObject *pyl_native_base(PyTypeObject *type) {
    while (pyl_is_plain_class(type))
        type = type->tp_base;
    return type;
}

PYL_INLINE void pyl_clear_slots(PyObject *instance, PyTypeObject *type) {
    for (; type != &PyBaseObject_Type; type = type->tp_base) {
        PyObject **slot = (PyObject **)((char *)instance + type->tp_base->tp_basicsize);
        for (Py_ssize_t left = Py_SIZE(type); left > 0; left--)
            pyl_discard_unless_null(*slot++);
    }
}

PYL_INLINE int pyl_recycle_instance(PyObject *instance) {
    PyTypeObject *type = Py_TYPE(instance), *base = pyl_native_base(type);
    if (type->tp_finalize || type->tp_del || type->tp_traverse != pyl.class_traverse)
        return 0;
    if (base == &PyBaseObject_Type && pyl_has_only_slots(type)) {
        pyl_untrack(instance);
        pyl_clear_slots(instance, type);
        pyl_free_block((PyGC_Head *)instance - 1, sizeof(PyGC_Head) + (size_t)type->tp_basicsize);
#if PYL_SINCE_313
    } else if (base == &PyBaseObject_Type && pyl_has_shared_keys(type)) {
        PyDictValues *values = pyl_instance_values(instance);
        PyObject **managed = (PyObject **)((char *)instance - PYL_INSTANCE_PREFIX);
        if (!values || managed[0] || managed[1])
            return 0;
        pyl_untrack(instance);
        PyObject **first = values->values;
        for (size_t i = 0, count = values->capacity; i < count; i++)
            pyl_discard_unless_null(first[i]);
        pyl_free_block(managed, PYL_INSTANCE_PREFIX + pyl_inline_size(values->capacity));
#endif
    } else if (base == &PyTuple_Type && pyl_has_only_slots(type)) {
        pyl_recycle_tuple(instance);
    } else {
        return 0;
    }
    Py_DECREF(type);
    return 1;
}

/* Each kind has a function of its own, so that it saves only the registers that it needs. */
#define PYL_DEALLOCATOR(kind, Type)                                                                                    \
    PYL_OUTLINE void pyl_dealloc_##kind(PyObject *object) {                                                            \
        int is_freed = ++pyl_free_depth <= PYL_DEEPEST_FREE && pyl_recycle_##kind((Type *)object);                     \
        pyl_free_depth--;                                                                                              \
        if (!is_freed)                                                                                                 \
            Py_TYPE(object)->tp_dealloc(object);                                                                       \
    }

PYL_DEALLOCATOR(instance, PyObject)
PYL_DEALLOCATOR(tuple, PyObject)
PYL_DEALLOCATOR(list, PyListObject)
PYL_DEALLOCATOR(list_iterator, PyObject)
PYL_DEALLOCATOR(dict, PyDictObject)
PYL_DEALLOCATOR(set, PySetObject)
PYL_DEALLOCATOR(cell, PyObject)
PYL_DEALLOCATOR(function, PyFunctionObject)
PYL_DEALLOCATOR(builtin, PyCFunctionObject)
PYL_DEALLOCATOR(method, PyMethodObject)
PYL_DEALLOCATOR(frame, PyFrameObject)
PYL_DEALLOCATOR(traceback, PyTracebackObject)
PYL_DEALLOCATOR(exception, PyBaseExceptionObject)

PYL_API void pyl_dealloc(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    if (!PyType_IS_GC(type)) {
        size_t count = type == &PyLong_Type ? pyl_digit_count(object) : 0;
        if (type == &PyUnicode_Type ? PYL_RECYCLES && pyl_recycle_text(object)
            : type == &PyFloat_Type
                ? pyl_free_list_push(&pyl_free_floats, object)
                : count - 1 < 2 && pyl_free_list_push(count == 1 ? &pyl_free_ints : &pyl_free_wide_ints, object))
            return;
    } else if (PYL_RECYCLES) {
        if (type == &PyTuple_Type)
            return pyl_dealloc_tuple(object);
        if (type->tp_flags & Py_TPFLAGS_HEAPTYPE)
            return type->tp_dealloc == pyl.class_dealloc ? pyl_dealloc_instance(object) : type->tp_dealloc(object);
        if (type == &PyList_Type)
            return pyl_dealloc_list(object);
        if (type == &PyDict_Type)
            return pyl_dealloc_dict(object);
        if (type == &PyMethod_Type)
            return pyl_dealloc_method(object);
        if (type == &PyCell_Type)
            return pyl_dealloc_cell(object);
        if (type == &PyFunction_Type)
            return pyl_dealloc_function(object);
        if (type == &PyListIter_Type)
            return pyl_dealloc_list_iterator(object);
        if (type == &PyCFunction_Type)
            return pyl_dealloc_builtin(object);
        if (type == &PySet_Type || type == &PyFrozenSet_Type)
            return pyl_dealloc_set(object);
        if (type == &PyFrame_Type)
            return pyl_dealloc_frame(object);
        if (type == &PyTraceBack_Type)
            return pyl_dealloc_traceback(object);
        if (type->tp_flags & Py_TPFLAGS_BASE_EXC_SUBCLASS && pyl_is_plain_exception_type(type))
            return pyl_dealloc_exception(object);
    }
    /* From 3.14 `_Py_Dealloc` is also what defers the freeing of deeply nested objects. */
    (PYL_RECYCLES ? type->tp_dealloc : _Py_Dealloc)(object);
}

/* Keeps the memory of a dead object that the collector does not track, if the list has room. */
PYL_INLINE int pyl_spare_keep(PylFreeList *spares, PyObject *object) {
    if (spares->room <= 0 || PYL_COUNTS_REFERENCES)
        return 0;
    memcpy(object, &spares->first, sizeof(void *));
    spares->first = object;
    spares->room--;
    return 1;
}

/* As `tp_alloc`, but only the first `size` bytes need be zero. */
PYL_INLINE PyObject *pyl_spare_take(PylFreeList *spares, PyTypeObject *type, size_t size) {
    PyObject *object = spares->first;
    if (!object)
        return type->tp_alloc(type, 0);
    memcpy(&spares->first, object, sizeof(void *));
    spares->room++;
    memset(object, 0, size);
    PyObject_Init(object, type);
    if (PyType_IS_GC(type))
        PyObject_GC_Track(object);
    return object;
}
