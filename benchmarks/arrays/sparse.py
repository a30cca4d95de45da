"""A sparse matrix times a vector, again and again."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (
        np.arange(0, 200_001, 10, dtype=np.int32),
        dice.integers(0, 20_000, 200_000, dtype=np.int32),
        dice.random(200_000),
        dice.random(20_000),
    )


def work(starts, columns, entries, vector):
    result = np.zeros(len(starts) - 1)
    for _ in range(15):
        for row in range(len(starts) - 1):
            total = 0.0
            for at in range(starts[row], starts[row + 1]):
                total += entries[at] * vector[columns[at]]
            result[row] += total
    return result
