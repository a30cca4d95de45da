"""The distances between all pairs of points, with `int` counters and every check on."""
from libc.math cimport sqrt
import numpy as np

def distances(double[:, :] points, double[:, :] out):
    cdef int count = points.shape[0], axes = points.shape[1], i, j, k
    cdef double total, step
    for i in range(count):
        for j in range(count):
            total = 0
            for k in range(axes):
                step = points[i, k] - points[j, k]
                total += step * step
            out[i, j] = sqrt(total)

POINTS = np.random.default_rng(0).random((1000, 24))

def work():
    out = np.empty((1000, 1000))
    for _ in range(3):
        distances(POINTS, out)
    return out.tobytes()
