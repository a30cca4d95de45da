"""The shortest paths between all pairs of nodes."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.integers(1, 1000, (160, 160)),)


def work(lengths):
    count = lengths.shape[0]
    for k in range(count):
        for i in range(count):
            for j in range(count):
                if lengths[i, k] + lengths[k, j] < lengths[i, j]:
                    lengths[i, j] = lengths[i, k] + lengths[k, j]
    return lengths
