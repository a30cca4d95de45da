/* Goes before the C that Cython writes. Where that C has no defined result, or a plainly wrong one, it traps. */

#include <Python.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>

#ifndef __cplusplus
/* Cython makes `1.0 % inf` a NaN. */
#define fmod(left, right) (isinf((long double)(right)) ? __builtin_trap(), 0 : fmod(left, right))
#define fmodf(left, right) (isinf((long double)(right)) ? __builtin_trap(), 0 : fmodf(left, right))
#define fmodl(left, right) (isinf((long double)(right)) ? __builtin_trap(), 0 : fmodl(left, right))

/* It rounds the quotient of a `long double` to a `double` before it takes the floor. */
#define floor(value) (sizeof(value) > sizeof(double) ? __builtin_trap(), 0 : floor(value))

/* An optimizing C compiler squares by multiplying, which may round the other way. */
#define pow(base, power) (__builtin_constant_p(power) && (power) == 2 ? (double)(base) * (base) : pow(base, power))
#define powf(base, power) (__builtin_constant_p(power) && (power) == 2 ? (float)(base) * (base) : powf(base, power))
#endif

static sigjmp_buf before_call;

static void leave_call(int signal) {
    siglongjmp(before_call, signal);
}

#ifdef __cplusplus
extern "C" PyObject *call_or_trap(PyObject *, PyObject *);
#endif

/* Gives `Ellipsis` if the call traps. */
PyObject *call_or_trap(PyObject *function, PyObject *arguments) {
    PyThreadState *thread = PyThreadState_Get();
    signal(SIGILL, leave_call);
    signal(SIGFPE, leave_call);
    signal(SIGTRAP, leave_call);
    if (sigsetjmp(before_call, 1) == 0)
        return PyObject_Call(function, arguments, NULL);
    if (!PyGILState_Check())
        PyEval_RestoreThread(thread);
    return Py_NewRef(Py_Ellipsis);
}
