cdef extern from *:
    """
    /* Before Python 3.15, `frozendict` stands for `dict`. */
    #if PY_VERSION_HEX < 0x030f0000 && !defined(PyAnyDict_Check)
    #define PyAnyDict_Check PyDict_Check
    #define PyAnyDict_CheckExact PyDict_CheckExact
    #define PyFrozenDict_Check PyDict_Check
    #define PyFrozenDict_CheckExact PyDict_CheckExact
    #define PyFrozenDict_New(items) PyObject_CallFunctionObjArgs((PyObject *)&PyDict_Type, items, NULL)
    #endif
    """
    bint PyAnyDict_Check(object o), PyAnyDict_CheckExact(object o)
    bint PyFrozenDict_Check(object o), PyFrozenDict_CheckExact(object o)
    object PyFrozenDict_New(object items)

cdef inline object PyFrozenDict_NewEmpty():
    return PyFrozenDict_New(())
