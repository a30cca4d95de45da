# cython: boundscheck=False, wraparound=False, cdivision=True
"""Gaussian elimination in place: each row is updated from another row of the same array."""
import numpy as np

def eliminate(double[:, ::1] a):
    cdef Py_ssize_t n = a.shape[0], i, j, k
    cdef double factor
    for k in range(n):
        for i in range(k + 1, n):
            factor = a[i, k] / a[k, k]
            for j in range(k, n):
                a[i, j] -= factor * a[k, j]

A = np.random.default_rng(0).random((300, 300)) + 300 * np.eye(300)

def work():
    for _ in range(20):
        a = A.copy()
        eliminate(a)
    return a.tobytes()
