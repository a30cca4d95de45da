# cython: boundscheck=False, wraparound=False, cdivision=True
"""A finite impulse response, over pointers."""
import numpy as np

cdef void apply(const float *signal, const float *taps, float *out, int count, int length) noexcept nogil:
    cdef int i, k
    for i in range(count - length):
        out[i] = 0
        for k in range(length):
            out[i] += taps[k] * signal[i + k]

SIGNAL = np.random.default_rng(0).random(1_000_000, dtype=np.float32)

def work():
    out = np.zeros_like(SIGNAL)
    cdef float[::1] signal = SIGNAL, result = out
    apply(&signal[0], &signal[100], &result[0], signal.shape[0], 64)
    return out.tobytes()
