/* Extension types. Each is made before the module's body runs, and its `class` statement then fills its dict. */

enum {
    PYL_CLASS_FINAL = 1,
    PYL_CLASS_NO_GC = 2,
    PYL_CLASS_NO_GC_CLEAR = 4,
    PYL_CLASS_INTERNAL = 8,
    PYL_CLASS_RICHCMP = 16,
    PYL_CLASS_PYTHON_CINIT = 32,
    PYL_CLASS_SEQUENCE = 64,
    PYL_CLASS_MAPPING = 128,
    /* Its `__getitem__`, or its `__setitem__` and `__delitem__`, take a `Py_ssize_t`. */
    PYL_CLASS_GETS_BY_INDEX = 256,
    PYL_CLASS_SETS_BY_INDEX = 512,
    PYL_CLASS_VERSION_TAG = 1024,
    PYL_CLASS_CLEARS_TO_NULL = 2048,
    PYL_CLASS_CPP_MEMBERS = 4096,
};

_Static_assert(sizeof(PylClass) <= 320, "generated code has room for the record");

static void pyl_c_slice_clear(PylSlice *slice);

/* So many freed instances of each class are kept for reuse, if it does not ask for more. */
#define PYL_C_LEAST_SPARES 4

#define PYL_C_AT(self, offset) (*(PyObject **)((char *)(self) + (offset)))

static PyObject *pyl_c_class_compare(PyObject *self, PyObject *other, int comparison) {
    return PyObject_CallMethod(self, "__richcmp__", "Oi", other, comparison);
}

/* Only the class's own set-up may change it. NULL deletes the name. */
PYL_COLD int pyl_c_class_change(PyTypeObject *type, const char *name, PyObject *value) {
    type->tp_flags &= ~Py_TPFLAGS_IMMUTABLETYPE;
    /* These would reach the metatype's descriptors, and they have no slot to update. */
    int is_reserved = !strcmp(name, "__doc__") || !strcmp(name, "__module__") || !strcmp(name, "__dict__") ||
                      !strcmp(name, "__class__") || !strcmp(name, "__name__") || !strcmp(name, "__qualname__");
    int status = value && is_reserved ? PyDict_SetItemString(type->tp_dict, name, value)
                                      : PyObject_SetAttrString((PyObject *)type, name, value);
    PyType_Modified(type);
    type->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
    return status;
}

/* Steals the value, which is NULL if making it has failed. */
PYL_COLD int pyl_c_class_set(PylClass *record, const char *name, PyObject *value) {
    PyTypeObject *type = record->type;
    if (value && (!strcmp(name, "__doc__") || !strcmp(name, "__module__")))
        Py_SETREF(value, pyl_c_title_of(PyDict_GetItemString(type->tp_dict, name), value, name[2] == 'm'));
    int status = value ? pyl_c_class_change(type, name, value) : -1;
    Py_XDECREF(value);
    return status;
}

PYL_API int pyl_c_class_new(PylModule *module, PylClass *record, PylClass *base, PylClass *root, PyObject *description,
                            void **functions) {
    static PyGetSetDef dict_accessors[] = {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, NULL, NULL},
                                           {0}};
    Py_ssize_t start = root ? root->size : 0, own_size = pyl_c_number_at(description, 2), offsets[3];
    const char *name = PyUnicode_AsUTF8(PyTuple_GET_ITEM(description, 0));
    if (!name)
        return -1;
    /* The items of a class follow whatever its metaclass adds. Those of other objects lie at a fixed place. */
    if (root && root->type->tp_itemsize && own_size && !PyType_IsSubtype(root->type, &PyType_Type))
        return pyl_c_fail(PyExc_TypeError, "%s cannot add C attributes or methods to %s", name, root->type->tp_name);
    for (int i = 0; i < 3; i++) {
        Py_ssize_t offset = pyl_c_number_at(description, (int[]){3, 5, 6}[i]);
        offsets[i] = offset < 0 ? 0 : start + offset;
    }
    PyObject *objects = PyTuple_GET_ITEM(description, 8), *slices = PyTuple_GET_ITEM(description, 11);
    size_t offset_count = (size_t)(PyTuple_GET_SIZE(objects) + PyTuple_GET_SIZE(slices));
    *record = (PylClass){
        .size = start + own_size,
        .globals = pyl_c_module_globals(module),
        .base = base ? base->type : &PyBaseObject_Type,
        .parent = base,
        .options = (int)pyl_c_number_at(description, 1),
        .table_offset = offsets[0],
        .weak_offset = offsets[1],
        .dict_offset = offsets[2],
        .object_offsets = (Py_ssize_t *)PyMem_RawCalloc(offset_count + 1, sizeof(Py_ssize_t)),
        .object_count = PyTuple_GET_SIZE(objects),
        .slice_count = PyTuple_GET_SIZE(slices),
        .get_buffer = (getbufferproc)functions[6],
        .initialize = (int (*)(PyObject *))functions[8],
        .finalize = (void (*)(PyObject *))functions[9],
        .is_rooted = !base || base->is_rooted,
        .call = (vectorcallfunc)functions[5],
    };
    record->spares.room = record->is_rooted ? Py_MAX(pyl_c_number_at(description, 10), PYL_C_LEAST_SPARES) : 0;
    if (!record->object_offsets)
        return PyErr_NoMemory(), -1;
    for (Py_ssize_t i = 0; i < record->object_count; i++)
        record->object_offsets[i] = start + pyl_c_number_at(objects, i);
    for (Py_ssize_t i = 0; i < record->slice_count; i++)
        record->object_offsets[record->object_count + i] = start + pyl_c_number_at(slices, i);

    int options = record->options;
    int is_collected =
        PyType_IS_GC(record->base) || (PyTuple_GET_ITEM(description, 7) == Py_True && !(options & PYL_CLASS_NO_GC));
    PyMemberDef members[3] = {{0}}, *member = members;
    if (record->weak_offset)
        *member++ = (PyMemberDef){"__weaklistoffset__", T_PYSSIZET, record->weak_offset, READONLY, NULL};
    if (record->dict_offset)
        *member++ = (PyMemberDef){"__dictoffset__", T_PYSSIZET, record->dict_offset, READONLY, NULL};
    int adds_to_allocation = !base || !base->base || record->object_count || record->table_offset ||
                             record->initialize || options & (PYL_CLASS_PYTHON_CINIT | PYL_CLASS_CPP_MEMBERS);
    PyType_Slot wanted[] = {
        {Py_tp_new, adds_to_allocation ? functions[0] : NULL},
        {Py_tp_dealloc, functions[1]},
        {Py_tp_traverse, is_collected ? functions[2] : NULL},
        {Py_tp_clear, is_collected && !(options & PYL_CLASS_NO_GC_CLEAR) ? functions[3] : NULL},
        {Py_bf_getbuffer, functions[4]},
        {Py_bf_releasebuffer, functions[7]},
        {Py_tp_members, member > members ? members : NULL},
        {Py_tp_getset, record->dict_offset ? dict_accessors : NULL},
        {Py_tp_richcompare, options & PYL_CLASS_RICHCMP ? (void *)pyl_c_class_compare : NULL},
    };
    PyType_Slot slots[sizeof wanted / sizeof *wanted + 1] = {{0}}, *slot = slots;
    for (size_t i = 0; i < Py_ARRAY_LENGTH(wanted); i++) {
        if (wanted[i].pfunc)
            *slot++ = wanted[i];
    }
    unsigned long flags = Py_TPFLAGS_DEFAULT | (options & PYL_CLASS_VERSION_TAG ? Py_TPFLAGS_HAVE_VERSION_TAG : 0) |
                          (options & PYL_CLASS_FINAL ? 0 : Py_TPFLAGS_BASETYPE) |
                          (is_collected ? Py_TPFLAGS_HAVE_GC : 0) |
                          (options & PYL_CLASS_SEQUENCE ? Py_TPFLAGS_SEQUENCE : 0) |
                          (options & PYL_CLASS_MAPPING ? Py_TPFLAGS_MAPPING : 0);
    PyType_Spec specification = {name, own_size ? (int)record->size : 0, 0, (unsigned)flags, slots};
    if (!(record->type = (PyTypeObject *)PyType_FromSpecWithBases(&specification, (PyObject *)record->base)))
        return -1;

    if (record->table_offset) {
        if (!(record->table = (void **)PyMem_RawCalloc((size_t)pyl_c_number_at(description, 4) + 1, sizeof(void *))))
            return PyErr_NoMemory(), -1;
        if (base && base->table)
            memcpy(record->table, base->table, (size_t)pyl_c_number_at(description, 9) * sizeof(void *));
        if (pyl_c_class_set(record, "__pyx_vtable__", PyCapsule_New(record->table, NULL, NULL)) < 0)
            return -1;
    }
    /* A module that this one imports may cimport the class before its statement has run. */
    PyObject *own_name = ((PyHeapTypeObject *)record->type)->ht_name;
    return options & PYL_CLASS_INTERNAL ? 0 : PyDict_SetItem(record->globals, own_name, (PyObject *)record->type);
}

static int pyl_c_class_call_cinit(PylClass *record, PyObject *self, PyObject *arguments, PyObject *keywords) {
    if (!record->python_cinit.function)
        return pyl_c_fail(PyExc_TypeError, "%s cannot be instantiated before its class statement has run",
                          record->type->tp_name);
    return pyl_status_of(pyl_c_run_on(&record->python_cinit, self, arguments, keywords));
}

/* Whether its instances share their memory with the other objects of that size. */
PYL_INLINE int pyl_c_is_pooled(PyTypeObject *type) {
    return PYL_RECYCLES && PyType_IS_GC(type) && !type->tp_finalize;
}

PYL_INLINE PyObject *pyl_c_class_take(PylClass *record, PyTypeObject *type) {
    if (type != record->type)
        return type->tp_alloc(type, 0);
    size_t size = (size_t)type->tp_basicsize;
    PyObject *self = pyl_c_is_pooled(type) ? pyl_reuse(type, sizeof(PyGC_Head), size) : NULL;
    if (!self)
        return pyl_spare_take(&record->spares, type, size);
    Py_INCREF(type);
    pyl_clear_words((PyObject **)(self + 1), (size - sizeof *self) / sizeof self);
    return self;
}

/* The classes that have objects of C++ among their members. */
static PylClass *pyl_c_with_members;

PYL_API int pyl_c_class_members(PylClass *record, void *construct, void *destroy) {
    if (!record->construct_members) {
        record->next_with_members = pyl_c_with_members;
        pyl_c_with_members = record;
    }
    record->construct_members = (int (*)(PyObject *))construct;
    record->destroy_members = (void (*)(PyObject *))destroy;
    return 0;
}

/* The instances that lack a class's objects of C++, because a constructor has thrown. */
static struct PylHollow {
    PylClass *record;
    PyObject *instance;
    struct PylHollow *next;
} *pyl_c_hollow;

static int pyl_c_class_construct(PylClass *record, PyObject *self) {
    if (record->construct_members(self) == 0)
        return 0;
    struct PylHollow *note = (struct PylHollow *)PyMem_RawMalloc(sizeof *note);
    if (!note) /* With no note, it must never be freed. */
        return Py_INCREF(self), -1;
    note->record = record;
    note->instance = self;
    note->next = pyl_c_hollow;
    pyl_c_hollow = note;
    return -1;
}

/* Tells whether the instance is one of those, and forgets it. */
static int pyl_c_class_was_hollow(PylClass *record, PyObject *self) {
    for (struct PylHollow **link = &pyl_c_hollow, *note; (note = *link); link = &note->next) {
        if (note->record == record && note->instance == self) {
            *link = note->next;
            PyMem_RawFree(note);
            return 1;
        }
    }
    return 0;
}

/* Gives up an instance whose `__cinit__` has failed. Its subclasses will destroy members that they have yet to make. */
static void pyl_c_class_abandon(PylClass *record, PyObject *self) {
    PyThreadState *thread = pyl_current_thread();
    PyObject *exception = pyl_take_exception(thread);
    for (PylClass *other = pyl_c_with_members; other; other = other->next_with_members) {
        if (PyObject_TypeCheck(self, other->type) && !PyType_IsSubtype(record->type, other->type) &&
            pyl_c_class_construct(other, self) < 0)
            PyErr_Clear();
    }
    pyl_put_exception(thread, exception);
    Py_DECREF(self);
}

/* Sets the C members, and runs a `__cinit__` that takes no arguments. */
PYL_INLINE int pyl_c_class_prepare(PylClass *record, PyObject *self) {
    if (record->table_offset)
        PYL_C_AT(self, record->table_offset) = (PyObject *)record->table;
    for (Py_ssize_t *offset = record->object_offsets, *end = offset + record->object_count; offset < end; offset++)
        PYL_C_AT(self, *offset) = PYL_SINCE_312 && !PYL_COUNTS_REFERENCES ? Py_None : Py_NewRef(Py_None);
    if (record->construct_members && pyl_c_class_construct(record, self) < 0)
        return -1;
    if (record->dict_offset) {
        Py_SETREF(PYL_C_AT(self, record->dict_offset), PyDict_New());
        if (!PYL_C_AT(self, record->dict_offset))
            return -1;
    }
    return record->initialize ? record->initialize(self) : 0;
}

/* Does the part of one class in `tp_new`, and first that of its ancestors if it is rooted. It releases an instance that
 * it fails on. */
static int pyl_c_class_fill_instance(PylClass *record, PyObject *self, PyObject *arguments, PyObject *keywords) {
    if (record->is_rooted && record->parent && pyl_c_class_fill_instance(record->parent, self, arguments, keywords) < 0)
        return -1;
    if (pyl_c_class_prepare(record, self) == 0 &&
        (!(record->options & PYL_CLASS_PYTHON_CINIT) || pyl_c_class_call_cinit(record, self, arguments, keywords) == 0))
        return 0;
    pyl_c_class_abandon(record, self);
    return -1;
}

PYL_API PyObject *pyl_c_class_allocate(PylClass *record, PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *self;
    if (!record->is_rooted)
        self = record->base->tp_new(type, arguments, keywords);
    else if (PYL_UNLIKELY(type->tp_flags & Py_TPFLAGS_IS_ABSTRACT))
        self = PyBaseObject_Type.tp_new(type, pyl.empty_tuple, NULL);
    else
        self = pyl_c_class_take(record, type);
    if (!self || (!record->is_rooted && !PyObject_TypeCheck(self, record->type)))
        return self;
    return pyl_c_class_fill_instance(record, self, arguments, keywords) < 0 ? NULL : self;
}

PYL_API PyObject *pyl_c_class_instance(PylClass *record) {
    PyObject *self = pyl_c_class_take(record, record->type);
    if (self && pyl_c_class_prepare(record, self) < 0)
        Py_CLEAR(self);
    return self;
}

PYL_INLINE int pyl_c_run_initializer(const PylMethod *method, PyObject **passed, size_t count, PyObject *names) {
    PyFunctionObject *function = (PyFunctionObject *)method->function;
    if (!function)
        return 0;
    return pyl_status_of(names || method->count != (Py_ssize_t)count
                             ? function->vectorcall(method->function, passed, count, names)
                             : pyl_c_run(method, passed, (Py_ssize_t)count));
}

/* The same as `pyl_c_class_fill_instance`, for the instance and its arguments in an array. */
static int pyl_c_class_start(PylClass *record, PyObject **passed, size_t count, PyObject *names) {
    if (record->parent && pyl_c_class_start(record->parent, passed, count, names) < 0)
        return -1;
    if (pyl_c_class_prepare(record, passed[0]) == 0 &&
        pyl_c_run_initializer(&record->python_cinit, passed, count, names) == 0)
        return 0;
    pyl_c_class_abandon(record, passed[0]);
    return -1;
}

/* The call of a class whose ancestors are all of this module, with no tuple of arguments. */
PYL_API PyObject *pyl_c_class_call(PylClass *record, PyTypeObject *type, PyObject **items, Py_ssize_t flagged_count,
                                   PyObject *names) {
    size_t count = (size_t)PyVectorcall_NARGS((size_t)flagged_count),
           total = count + (names ? (size_t)PyTuple_GET_SIZE(names) : 0);
    PyObject *few[16], **passed = total < 16 ? few : PyMem_New(PyObject *, total + 1);
    PyObject *self = passed ? pyl_c_class_take(record, type) : PyErr_NoMemory();
    for (size_t i = 0; self && i <= total; i++) {
        passed[i] = i ? items[i - 1] : self;
        __asm__("" : "+r"(i)); /* Too few words to be worth a call of memcpy. */
    }
    if (self && pyl_c_class_start(record, passed, count + 1, names) < 0)
        self = NULL;
    if (self && pyl_c_run_initializer(&record->python_init, passed, count + 1, names) < 0)
        Py_CLEAR(self);
    if (passed != few)
        PyMem_Free(passed);
    return self;
}

/* Ends the part of an instance that one class adds. */
PYL_INLINE void pyl_c_class_empty(PylClass *record, PyObject *self) {
    if (record->weak_offset && PYL_C_AT(self, record->weak_offset))
        PyObject_ClearWeakRefs(self);
    if (record->destroy_members ? !pyl_c_class_was_hollow(record, self) : record->finalize != NULL) {
        PyThreadState *thread = pyl_current_thread();
        PyObject *exception = pyl_take_exception(thread);
        /* A base's `__cinit__` may have failed before any of these was set. */
        int is_unset = record->object_count && !PYL_C_AT(self, record->object_offsets[0]) &&
                       !(record->options & PYL_CLASS_CLEARS_TO_NULL);
        for (Py_ssize_t i = 0; is_unset && i < record->object_count; i++)
            pyl_c_filled_place(&PYL_C_AT(self, record->object_offsets[i]));
        Py_SET_REFCNT(self, 1);
        if (record->finalize)
            record->finalize(self);
        if (record->destroy_members)
            record->destroy_members(self);
        Py_SET_REFCNT(self, Py_REFCNT(self) - 1);
        pyl_put_exception(thread, exception);
    }
    for (Py_ssize_t *offset = record->object_offsets, *end = offset + record->object_count; offset < end; offset++) {
        PyObject *member = PYL_C_AT(self, *offset);
        PYL_C_AT(self, *offset) = NULL;
        pyl_discard_unless_null(member);
    }
    for (Py_ssize_t i = 0; i < record->slice_count; i++)
        pyl_c_slice_clear((PylSlice *)((char *)self + record->object_offsets[record->object_count + i]));
}

static inline void pyl_c_class_free(PylClass *record, PyObject *self) {
    PyTypeObject *type = Py_TYPE(self), *base = record->is_rooted ? &PyBaseObject_Type : record->base;
    for (PylClass *part = record; part; part = part->is_rooted ? part->parent : NULL)
        pyl_c_class_empty(part, self);
    if (PyType_IS_GC(base))
        PyObject_GC_Track(self);
    if (!record->is_rooted)
        base->tp_dealloc(self);
    else if (type == record->type && pyl_c_is_pooled(type))
        pyl_free_block((PyGC_Head *)self - 1, sizeof(PyGC_Head) + (size_t)type->tp_basicsize);
    else if (type != record->type || type->tp_finalize || !pyl_spare_keep(&record->spares, self))
        type->tp_free(self);

    /* The first heap type among the ancestors releases the instance's type. */
    if (!(base->tp_flags & Py_TPFLAGS_HEAPTYPE) && type->tp_flags & Py_TPFLAGS_HEAPTYPE)
        Py_DECREF(type);
}

PYL_API void pyl_c_class_deallocate(PylClass *record, PyObject *self) {
    destructor own = record->type->tp_dealloc;
    if (Py_TYPE(self)->tp_finalize && Py_TYPE(self)->tp_dealloc == own && PyObject_CallFinalizerFromDealloc(self) < 0)
        return;
    if (!PyType_IS_GC(record->type)) {
        pyl_c_class_free(record, self);
        return;
    }
    pyl_untrack(self);
    static int depth;
    if (depth < PYL_DEEPEST_FREE) {
        depth++;
        pyl_c_class_free(record, self);
        depth--;
        return;
    }
    /* With this, a long chain of instances is freed without a deep recursion. */
    Py_TRASHCAN_BEGIN(self, own) pyl_c_class_free(record, self);
    Py_TRASHCAN_END
}

PYL_API int pyl_c_class_traverse(PylClass *record, PyObject *self, void *visitor, void *arg) {
    visitproc visit = (visitproc)visitor;
    for (Py_ssize_t i = 0; i < record->object_count; i++)
        Py_VISIT(PYL_C_AT(self, record->object_offsets[i]));
    PyTypeObject *base = record->base;
    if (!(base->tp_flags & Py_TPFLAGS_HEAPTYPE) || !base->tp_traverse)
        Py_VISIT(Py_TYPE(self));
    return PyType_IS_GC(base) && base->tp_traverse ? base->tp_traverse(self, visit, arg) : 0;
}

PYL_API int pyl_c_class_clear(PylClass *record, PyObject *self) {
    for (Py_ssize_t i = 0; i < record->object_count; i++) {
        PyObject **place = &PYL_C_AT(self, record->object_offsets[i]);
        if (record->object_offsets[i] != record->dict_offset)
            Py_XSETREF(*place, record->options & PYL_CLASS_CLEARS_TO_NULL ? NULL : Py_NewRef(Py_None));
    }
    return record->base->tp_clear ? record->base->tp_clear(self) : 0;
}

PYL_API int pyl_c_class_get_buffer(PylClass *record, PyObject *self, Py_buffer *buffer, int flags) {
    if (!buffer)
        return pyl_c_fail(PyExc_BufferError, "a buffer must be asked for with a view to fill");
    buffer->obj = Py_NewRef(Py_None);
    int status = record->get_buffer(self, buffer, flags);
    if (status < 0 || buffer->obj == Py_None)
        Py_CLEAR(buffer->obj);
    return status;
}

PYL_API int pyl_c_class_expose(PylClass *record, const char *name, void *get, void *set, const char *docstring) {
    PyGetSetDef *definition = (PyGetSetDef *)PyMem_RawMalloc(sizeof *definition);
    if (!definition)
        return PyErr_NoMemory(), -1;
    *definition = (PyGetSetDef){name, (getter)get, (setter)set, docstring, NULL};
    return pyl_c_class_set(record, name, PyDescr_NewGetSet(record->type, definition));
}

/* A method that passes `data` to the C function first, and then the instance. It steals `data`, which may be NULL. */
PYL_COLD PyObject *pyl_c_method_new(PyMethodDef *definition, PyObject *data) {
    PyObject *function = data ? PyCFunction_New(definition, data) : NULL;
    PyObject *method = function ? PyInstanceMethod_New(function) : NULL;
    Py_XDECREF(function);
    Py_XDECREF(data);
    return method;
}

/* Lends the data of a method that any module has made with a definition of this name, or gives NULL. */
static PyObject *pyl_c_method_data(PyObject *method, const char *name) {
    PyObject *function = method && PyInstanceMethod_Check(method) ? PyInstanceMethod_GET_FUNCTION(method) : NULL;
    if (!function || !PyCFunction_CheckExact(function) || strcmp(((PyCFunctionObject *)function)->m_ml->ml_name, name))
        return NULL;
    return PyCFunction_GET_SELF(function);
}

PYL_API int pyl_c_is_overridden(PyObject *self, PyTypeObject *type, PyObject *name) {
    PyTypeObject *own = Py_TYPE(self);
    int has_dict = own->tp_dictoffset || own->tp_flags & Py_TPFLAGS_MANAGED_DICT;
    if (!has_dict && own->tp_flags & Py_TPFLAGS_IMMUTABLETYPE)
        return 0;
    PyObject *function = _PyType_Lookup(type, name), *method = function ? PyObject_GetAttr(self, name) : NULL;
    if (!method)
        return function ? -1 : 0;
    /* A fused method binds to an object of its own type, and is never overridden by one. */
    int is_same = PyMethod_Check(method)
                      ? PyMethod_GET_FUNCTION(method) == function && PyMethod_GET_SELF(method) == self
                      : !PyFunction_Check(function) && Py_IS_TYPE(method, Py_TYPE(function));
    Py_DECREF(method);
    return !is_same;
}
