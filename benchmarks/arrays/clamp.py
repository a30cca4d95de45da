"""Scales and limits samples, of which some are missing."""

import numpy as np


def prepare():
    dice = np.random.default_rng(0)
    return (np.where(dice.random(2_000_000) < 0.01, np.nan, dice.normal(size=2_000_000)), -1.5, 1.5)


def work(samples, low, high):
    result = np.empty_like(samples)
    for i in range(len(samples)):
        value = 1.2 * samples[i] + 0.1
        if value < low:
            value = low
        elif value > high:
            value = high
        result[i] = value
    return result
