# cython: boundscheck=False, wraparound=False, cdivision=True
"""A scaled sum of two vectors that fit in the cache."""
import numpy as np

def saxpy(float a, float[:] x, float[:] y):
    cdef Py_ssize_t i
    for i in range(x.shape[0]):
        y[i] = a * x[i] + 0.5 * y[i]

X = np.random.default_rng(0).random(4000, dtype=np.float32)

def work():
    y = X.copy()
    for _ in range(20000):
        saxpy(0.25, X, y)
    return y.tobytes()
