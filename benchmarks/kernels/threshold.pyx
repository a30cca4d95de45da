"""Bytes and branches: the contrast of an image is stretched, and its bright pixels are counted."""
import numpy as np

cdef inline unsigned char clamp(int value):
    if value < 0:
        return 0
    return 255 if value > 255 else value

def stretch(const unsigned char[:, :] image, unsigned char[:, :] out):
    cdef Py_ssize_t i, j
    cdef int bright = 0
    for i in range(image.shape[0]):
        for j in range(image.shape[1]):
            out[i, j] = clamp(2 * image[i, j] - 100)
            if image[i, j] > 200:
                bright += 1
    return bright

IMAGE = np.random.default_rng(0).integers(0, 256, (600, 800), dtype=np.uint8)

def work():
    out = np.empty_like(IMAGE)
    return [stretch(IMAGE, out) for _ in range(40)], out.tobytes()
