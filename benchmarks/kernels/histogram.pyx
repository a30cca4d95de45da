"""An index that comes from the data: no order but the given one is safe."""
import numpy as np

def histogram(const unsigned char[:] data, long[:] counts):
    cdef Py_ssize_t i
    for i in range(data.shape[0]):
        counts[data[i]] += 1

DATA = np.random.default_rng(0).integers(0, 256, 500_000, dtype=np.uint8)

def work():
    counts = np.zeros(256, dtype=np.int64)
    for _ in range(100):
        histogram(DATA, counts)
    return counts.tobytes()
