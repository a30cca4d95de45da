"""Forces between all pairs of bodies."""

import math

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (dice.random((400, 3)), dice.random(400), 4)


def work(places, masses, steps):
    speeds = np.zeros_like(places)
    for _ in range(steps):
        for i in range(len(places)):
            for j in range(i + 1, len(places)):
                dx = places[j, 0] - places[i, 0]
                dy = places[j, 1] - places[i, 1]
                dz = places[j, 2] - places[i, 2]
                squared = dx * dx + dy * dy + dz * dz + 0.01
                pull = 1e-4 / (squared * math.sqrt(squared))
                speeds[i, 0] += dx * pull * masses[j]
                speeds[i, 1] += dy * pull * masses[j]
                speeds[i, 2] += dz * pull * masses[j]
                speeds[j, 0] -= dx * pull * masses[i]
                speeds[j, 1] -= dy * pull * masses[i]
                speeds[j, 2] -= dz * pull * masses[i]
        places += speeds
    return places
