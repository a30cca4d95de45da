# cython: boundscheck=False, wraparound=False, cdivision=True
"""A matrix times a vector: each row is a sum of floats, whose order must stay."""
import numpy as np

def matvec(double[:, ::1] a, double[::1] x, double[::1] y):
    cdef Py_ssize_t i, j
    cdef double total
    for i in range(a.shape[0]):
        total = 0
        for j in range(a.shape[1]):
            total += a[i, j] * x[j]
        y[i] = total

A = np.random.default_rng(0).random((300, 300))

def work():
    y = np.empty(300)
    for _ in range(1000):
        matvec(A, A[0], y)
    return y.tobytes()
