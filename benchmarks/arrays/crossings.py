"""Counts, for each level, the samples above it."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.random(50_000, dtype=np.float32), np.linspace(0, 1, 60, dtype=np.float32))


def work(samples, levels):
    counts = np.zeros(len(levels), np.int64)
    for n, level in enumerate(levels):
        count = 0
        for sample in samples:
            if sample > level:
                count += 1
        counts[n] = count
    return counts
