"""Sums down the columns of a row-major table that an object holds, one column at a time."""
import numpy as np

cdef class Table:
    cdef double[:, :] cells

    def __init__(self, cells):
        self.cells = cells

    def accumulate(self):
        cdef Py_ssize_t i, j
        for j in range(self.cells.shape[1]):
            for i in range(1, self.cells.shape[0]):
                self.cells[i, j] += 0.5 * self.cells[i - 1, j]

CELLS = np.random.default_rng(0).random((500, 600))

def work():
    cells = CELLS.copy()
    table = Table(cells)
    for _ in range(60):
        table.accumulate()
    return cells.tobytes()
