/* What a `with` statement is given for a manager whose methods are C methods, and that has been entered already. */

typedef struct {
    PyObject ob_base;
    PyObject *exit, *entered;
} PylManager;

static PyObject *pyl_c_manager_enter(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    PyObject *entered = ((PylManager *)self)->entered;
    ((PylManager *)self)->entered = NULL;
    return entered ? entered : Py_NewRef(Py_None);
}

static PyObject *pyl_c_manager_exit(PyObject *self, PyObject *const *items, Py_ssize_t count) {
    return PyObject_Vectorcall(((PylManager *)self)->exit, items, (size_t)count, NULL);
}

static int pyl_c_manager_traverse(PylManager *manager, visitproc visit, void *arg) {
    Py_VISIT(manager->exit);
    Py_VISIT(manager->entered);
    return 0;
}

static void pyl_c_manager_dealloc(PylManager *manager) {
    PyObject_GC_UnTrack(manager);
    Py_XDECREF(manager->exit);
    Py_XDECREF(manager->entered);
    PyObject_GC_Del(manager);
}

PYL_API PyObject *pyl_c_entered_manager(PyObject *exit, PyObject *entered) {
    static PyMethodDef methods[] = {{"__enter__", pyl_c_manager_enter, METH_NOARGS, NULL},
                                    {"__exit__", PYL_METHOD(pyl_c_manager_exit), METH_FASTCALL, NULL},
                                    {0}};
    static PyTypeObject type = {
        .ob_base = {PyObject_HEAD_INIT(NULL) 0},
        .tp_name = "pyrolith.manager",
        .tp_basicsize = sizeof(PylManager),
        .tp_dealloc = (destructor)pyl_c_manager_dealloc,
        .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
        .tp_traverse = (traverseproc)pyl_c_manager_traverse,
        .tp_methods = methods,
    };
    PylManager *manager = PyType_Ready(&type) < 0 ? NULL : (PylManager *)type.tp_alloc(&type, 0);
    if (manager) {
        manager->exit = Py_NewRef(exit);
        manager->entered = Py_NewRef(entered);
    }
    return (PyObject *)manager;
}
