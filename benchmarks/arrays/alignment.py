"""The edit distance of two sequences, in two rows."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.integers(0, 4, 1500, dtype=np.int8), dice.integers(0, 4, 1500, dtype=np.int8))


def work(first, second):
    above, row = np.arange(len(second) + 1), np.zeros(len(second) + 1, np.int64)
    for i in range(1, len(first) + 1):
        row[0] = i
        for j in range(1, len(second) + 1):
            cost = 0 if first[i - 1] == second[j - 1] else 1
            row[j] = min(above[j] + 1, row[j - 1] + 1, above[j - 1] + cost)
        above, row = row, above
    return above
