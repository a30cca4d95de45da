"""Rounds of k-means."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.random((5000, 4)), 12, 6)


def work(points, count, rounds):
    centres = points[:count].copy()
    for _ in range(rounds):
        sums, sizes = np.zeros_like(centres), np.zeros(count, np.int64)
        for point in points:
            best, least = 0, np.inf
            for c in range(count):
                distance = 0.0
                for axis in range(point.size):
                    distance += (point[axis] - centres[c, axis]) ** 2
                if distance < least:
                    best, least = c, distance
            sizes[best] += 1
            for axis in range(point.size):
                sums[best, axis] += point[axis]
        for c in range(count):
            centres[c] = sums[c] / sizes[c]
    return centres.astype(np.float32)
