"""An image of bytes under a kernel of floats."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.integers(0, 256, (400, 400), dtype=np.uint8), np.full((5, 5), 0.04))


def work(image, weights):
    result = np.zeros(image.shape, np.uint8)
    reach = weights.shape[0] // 2
    for y in range(reach, image.shape[0] - reach):
        for x in range(reach, image.shape[1] - reach):
            total = 0.0
            for dy in range(weights.shape[0]):
                for dx in range(weights.shape[1]):
                    total += weights[dy, dx] * image[y + dy - reach, x + dx - reach]
            result[y, x] = min(255, int(total))
    return result
