# cython: boundscheck=False, wraparound=False, cdivision=True
"""The pull of all bodies on each: a square root and a division in the inner loop."""
from libc.math cimport sqrt
import numpy as np

def forces(double[::1] x, double[::1] y, double[::1] mass, double[::1] fx, double[::1] fy):
    cdef Py_ssize_t i, j
    cdef double dx, dy, square, pull, sx, sy
    for i in range(x.shape[0]):
        sx = sy = 0
        for j in range(x.shape[0]):
            if i != j:
                dx, dy = x[j] - x[i], y[j] - y[i]
                square = dx * dx + dy * dy
                pull = mass[j] / (square * sqrt(square))
                sx += dx * pull
                sy += dy * pull
        fx[i], fy[i] = sx, sy

BODIES = np.random.default_rng(0).random((3, 4000))

def work():
    out = np.empty((2, 4000))
    forces(BODIES[0], BODIES[1], BODIES[2], out[0], out[1])
    return out.tobytes()
