"""The Mandelbrot set, with complex numbers."""

import numpy as np


def prepare():
    return (300, 200, 80)


def steps_to_escape(c, most):
    z = 0j
    for step in range(most):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4.0:
            return step
    return most


def work(width, height, most):
    image = np.empty((height, width), np.int32)
    for y in range(height):
        for x in range(width):
            image[y, x] = steps_to_escape(complex(3.0 * x / width - 2.0, 2.0 * y / height - 1.0), most)
    return image
