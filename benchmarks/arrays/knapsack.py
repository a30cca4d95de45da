"""The best load for each capacity."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.integers(1, 100, 300), dice.integers(1, 1000, 300), 10_000)


def work(weights, values, capacity):
    best = np.zeros(capacity + 1, dtype=np.int64)
    for weight, value in zip(weights, values):
        for room in range(capacity, weight - 1, -1):
            best[room] = max(best[room], best[room - weight] + value)
    return best
