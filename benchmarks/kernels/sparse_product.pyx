# cython: boundscheck=False, wraparound=False, cdivision=True
"""A sparse matrix in compressed rows times a vector: short loops whose bounds come from memory."""
import numpy as np

def multiply(int[::1] starts, int[::1] columns, double[::1] values, double[::1] x, double[::1] y):
    cdef int i, k
    cdef double total
    for i in range(y.shape[0]):
        total = 0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total

dice = np.random.default_rng(0)
STARTS = np.cumsum([0, *dice.integers(0, 20, 5000)], dtype=np.intc)
COLUMNS = dice.integers(0, 5000, STARTS[5000], dtype=np.intc)
VALUES, X = dice.random(STARTS[5000]), dice.random(5000)

def work():
    y = np.empty(5000)
    for _ in range(600):
        multiply(STARTS, COLUMNS, VALUES, X, y)
    return y.tobytes()
