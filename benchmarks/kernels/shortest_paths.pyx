# cython: boundscheck=False, wraparound=False, cdivision=True
"""Floyd and Warshall's algorithm, which reads the row that it writes."""
import numpy as np

def shorten(int[:, ::1] d):
    cdef Py_ssize_t n = d.shape[0], i, j, k
    for k in range(n):
        for i in range(n):
            for j in range(n):
                if d[i, k] + d[k, j] < d[i, j]:
                    d[i, j] = d[i, k] + d[k, j]

LENGTHS = np.random.default_rng(0).integers(1, 1000, (400, 400), dtype=np.intc)

def work():
    d = LENGTHS.copy()
    shorten(d)
    return d.tobytes()
