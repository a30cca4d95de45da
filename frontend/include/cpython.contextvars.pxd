from cpython cimport PyObject, Py_XDECREF

cdef extern from "Python.h":
    bint PyContext_CheckExact(object o), PyContextVar_CheckExact(object o), PyContextToken_CheckExact(object o)
    object PyContext_New(), PyContext_CopyCurrent(), PyContext_Copy(object context)
    int PyContext_Enter(object context) except -1, PyContext_Exit(object context) except -1
    object PyContextVar_New(const char *name, PyObject *default)
    object PyContextVar_New_with_default "PyContextVar_New"(const char *name, object default)
    object PyContextVar_Set(object variable, object value)
    int PyContextVar_Reset(object variable, object token) except -1
    int PyContextVar_Get(object variable, PyObject *default, PyObject **value) except -1
    int PyContextVar_Get_with_default "PyContextVar_Get"(object variable, object default, PyObject **value) except -1

cdef inline object look_up(variable, PyObject *first_default, last_default):
    cdef PyObject *found
    PyContextVar_Get(variable, first_default, &found)
    result = last_default if found is NULL else <object>found
    Py_XDECREF(found)
    return result

cdef inline object get_value(var, default_value=None):
    return look_up(var, NULL, default_value)

cdef inline object get_value_no_default(var, default_value=None):
    return look_up(var, <PyObject *>default_value, None)
