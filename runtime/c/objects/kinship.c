/* `isinstance`, for as long as it would run no unknown code. */

/* Whether the instance's `__class__`, which `isinstance` asks before it says no, is certain to be its type. */
PYL_INLINE int pyl_has_true_class(PyTypeObject *type) {
    PylLookup *lookup = pyl_lookup(type, PYL_SPECIAL(__class__));
    return lookup->read == PYL_ACCESS_SLOT && lookup->offset == offsetof(PyObject, ob_type) / sizeof(PyObject *);
}

PYL_INLINE uint64_t pyl_both_versions(PyTypeObject *type, PyTypeObject *cls) {
    return (uint64_t)cls->tp_version_tag << 32 | type->tp_version_tag;
}

PYL_INLINE PylKinship *pyl_kinship_place(PyTypeObject *type, PyTypeObject *cls) {
    return &pyl.shared->kinships[(cls->tp_version_tag * 73 + type->tp_version_tag) % PYL_KINSHIP_COUNT];
}

/* What `type.__instancecheck__` has been found to say, or else -1. */
PYL_INLINE int pyl_known_kinship(PyTypeObject *type, PyTypeObject *cls) {
    PylKinship *kinship = pyl_kinship_place(type, cls);
    return kinship->versions == pyl_both_versions(type, cls) ? kinship->verdict - 1 : -1;
}

PYL_OUTLINE int pyl_learn_kinship(PyTypeObject *type, PyTypeObject *cls) {
    int has_true_class = pyl_has_true_class(type), truth = pyl_is_subtype(type, cls) ? 1 : has_true_class ? 0 : -1;
    /* Looking a name up gives a class its version. */
    if (pyl_type_version(type) && pyl_lookup(cls, PYL_SPECIAL(__class__))->version)
        *pyl_kinship_place(type, cls) = (PylKinship){pyl_both_versions(type, cls), truth + 1};
    return truth;
}

/* What the module `_abc` keeps for each abstract class, and for itself. No header gives these. */
typedef struct {
    PyObject ob_base;
    PyObject *registry;
    PyObject *subclasses;
    PyObject *strangers;
    uint64_t strangers_epoch;
} PylAbstractState;

typedef struct {
    PyTypeObject *state_type;
    uint64_t epoch;
} PylAbstractModule;

/* Whether a set of weak references, which may be NULL, has one to the type. */
PYL_INLINE PylPresence pyl_find_weakly(PyObject *references, PyTypeObject *type) {
    if (!references)
        return PYL_ABSENT;
    setentry *entry = NULL;
    PylPresence presence =
        pyl_probe_set((PySetObject *)references, Py_None, pyl_address_hash((PyObject *)type), 0, &entry);
    return presence == PYL_UNSURE && entry && PyWeakref_CheckRef(entry->key) &&
                   ((PyWeakReference *)entry->key)->wr_object == (PyObject *)type
               ? PYL_PRESENT
               : presence;
}

/* What `ABCMeta` has in its caches, or else -1. `check` is the metaclass's `__instancecheck__`. */
PYL_OUTLINE int pyl_abstract_kinship(PyTypeObject *type, PyObject *cls, PyObject *check) {
    static const PyMethodDef *genuine;
    PyObject *callee = pyl_forwarding_target(check);
    if (!callee || !PyCFunction_CheckExact(callee))
        return -1;
    PyCFunctionObject *builtin = (PyCFunctionObject *)callee;
    if (builtin->m_ml != genuine) {
        PyModuleDef *owner =
            builtin->m_self && PyModule_Check(builtin->m_self) ? PyModule_GetDef(builtin->m_self) : NULL;
        if (!owner || strcmp(owner->m_name, "_abc") || strcmp(builtin->m_ml->ml_name, "_abc_instancecheck") ||
            owner->m_size != sizeof(PylAbstractModule))
            return -1;
        genuine = builtin->m_ml;
    }
    PylAbstractModule *module = (PylAbstractModule *)((PyModuleObject *)builtin->m_self)->md_state;
    PylAbstractState *state = (PylAbstractState *)pyl_peek_attr(cls, PYL_SPECIAL(_abc_impl));
    if (!state || !module || Py_TYPE(state) != module->state_type || Py_TYPE(state)->tp_basicsize != sizeof *state ||
        !pyl_has_true_class(type))
        return -1;
    PylPresence presence = pyl_find_weakly(state->subclasses, type);
    if (presence != PYL_ABSENT)
        return presence;
    return state->strangers_epoch == module->epoch && pyl_find_weakly(state->strangers, type) == PYL_PRESENT ? 0 : -1;
}

PYL_OUTLINE int pyl_is_instance_slowly(PyTypeObject *type, PyObject *classes, int depth) {
    if (classes == (PyObject *)type && !PyType_CheckExact(classes))
        return 1;
    if (PyTuple_CheckExact(classes) && depth < 2) {
        int truth = 0;
        for (Py_ssize_t i = 0; !truth && i < PyTuple_GET_SIZE(classes); i++)
            truth = pyl_is_instance_slowly(type, PyTuple_GET_ITEM(classes, i), depth + 1);
        return truth;
    }
    if (!PyType_Check(classes))
        return -1;
    if (!PyType_CheckExact(classes) && !pyl_inherits(Py_TYPE(classes), PYL_SPECIAL(__instancecheck__), &PyType_Type)) {
        PyObject *check = pyl_special_function(Py_TYPE(classes), PYL_SPECIAL(__instancecheck__));
        return check ? pyl_abstract_kinship(type, classes, check) : -1;
    }
    int truth = pyl_known_kinship(type, (PyTypeObject *)classes);
    return truth >= 0 ? truth : pyl_learn_kinship(type, (PyTypeObject *)classes);
}

PYL_API int pyl_peek_is_instance(PyObject *object, PyObject *classes) {
    PyTypeObject *type = Py_TYPE(object);
    int truth = -1;
    if (PyType_CheckExact(classes)) {
        truth = pyl_known_kinship(type, (PyTypeObject *)classes);
    } else if (PyTuple_CheckExact(classes)) {
        PyObject **item = ((PyTupleObject *)classes)->ob_item, **end = item + Py_SIZE(classes);
        for (truth = 0; !truth && item < end; item++)
            truth = PyType_CheckExact(*item) ? pyl_known_kinship(type, (PyTypeObject *)*item) : -1;
    }
    return truth >= 0 ? truth : pyl_is_instance_slowly(type, classes, 0);
}
