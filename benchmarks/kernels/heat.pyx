# cython: boundscheck=False, wraparound=False, cdivision=True
"""A seven-point stencil in three dimensions, in pure Python mode."""
import cython
import numpy as np

def diffuse(old: cython.float[:, :, :], new: cython.float[:, :, :], rate: cython.float):
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(1, old.shape[0] - 1):
        for j in range(1, old.shape[1] - 1):
            for k in range(1, old.shape[2] - 1):
                around = old[i - 1, j, k] + old[i + 1, j, k] + old[i, j - 1, k] + old[i, j + 1, k]
                new[i, j, k] = old[i, j, k] + rate * (around + old[i, j, k - 1] + old[i, j, k + 1] - 6 * old[i, j, k])

START = np.random.default_rng(0).random((32, 32, 100), dtype=np.float32)

def work():
    old, new = START.copy(), START.copy()
    for _ in range(500):
        diffuse(old, new, 0.1)
        old, new = new, old
    return old.tobytes()
